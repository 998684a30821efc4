#include "clcompare/core/cpu_time.hpp"

#include <algorithm>
#include <vector>

#include <doctest/doctest.h>

using namespace clcompare;

TEST_CASE("one thread keeps one core busy, however short its work") {
  std::vector<double> cores;
  for (int trial = 0; trial < 101; ++trial) {
    CoreMeter meter;
    meter.measure([] {});
    cores.push_back(meter.cores().value_or(0));
  }
  std::ranges::sort(cores);
  CHECK(cores[cores.size() / 2] == doctest::Approx(1).epsilon(0.15));
}

TEST_CASE("the time that was neither ours nor idle went to other programs") {
  const CpuAccounts before{.cpus = 4, .wall_s = 10, .own_s = 3, .idle_s = 20};
  const auto share_after = [&](double wall_s, double own_s, double idle_s) {
    return share_taken_by_others(before, {4, 10 + wall_s, 3 + own_s, 20 + idle_s});
  };
  CHECK(share_after(10, 10, 10).value_or(-1) == doctest::Approx(0.5).epsilon(0.01));
  CHECK(share_after(10, 15, 25) == 0.0);
  CHECK_FALSE(share_after(0.01, 0, 0).has_value());
}

TEST_CASE("under a quota, other programs do no harm while they fit on the spare CPUs") {
  const CpuAccounts before{.cpus = 64, .idle_s = 0};
  const auto share_with = [&](double others_s) {
    return share_taken_by_others(before, {64, 100, 200, 6200 - others_s, 62}).value_or(-1);
  };
  CHECK(share_with(5000) == 0);
  CHECK(share_with(6300) == doctest::Approx(0.5).epsilon(0.01));
}
