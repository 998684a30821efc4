#include "clcompare/measure/pairs.hpp"

#include <random>

#include <doctest/doctest.h>

using namespace clcompare;

TEST_CASE("pairs find a small gain under a drift that is far larger") {
  std::mt19937 random(7);
  std::normal_distribution<> noise(1, 0.01);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    double drift = 1;
    const auto turn = [&](double time_s) { return time_s * noise(random) * (drift *= 1.002); };
    const MedianInterval speedup = speedup_of(sample_pairs(
        {.tightness = 0.003, .least_s = 0, .budget_s = 600}, [&] { return turn(1.03); },
        [&] { return turn(1); }));
    CHECK(speedup.high / speedup.low < 1.007);
    if (speedup.low < 1.03 && speedup.high > 1.03) ++covered;
  }
  CHECK(covered >= 930);  // 950 on average
}

TEST_CASE("neither side of a pair always goes first") {
  std::string order;
  const auto turn = [&](char side) {
    order += side;
    return 1.0;
  };
  sample_pairs(
      {.least_s = 0}, [&] { return turn('a'); }, [&] { return turn('b'); });
  CHECK(order.find("aa") != std::string::npos);
  CHECK(order.find("bb") != std::string::npos);
}

TEST_CASE("a choice between two versions ends once a few pairs settle it") {
  const auto pairs_for = [](double gain) {
    const PairRule rule{.least_s = 0, .budget_s = 600, .wanted_gain = 1.1};
    return sample_pairs(
               rule, [&] { return gain; }, [] { return 1.0; })
        .a_s.size();
  };
  CHECK(pairs_for(1.05) == 2);
  CHECK(pairs_for(1.2) >= 12);
}

TEST_CASE("pairs that wait for a busy device do not count") {
  constexpr double wait_s = 2e-3;
  int pairs_until_idle = 40;
  const auto current_wait_s = [&] { return pairs_until_idle > 0 ? wait_s : 0; };
  const auto sample = [&](double budget_s) {
    return sample_pairs(
        {.least_s = 0, .budget_s = budget_s}, [&] { return 1e-3 + current_wait_s(); },
        [&] { return 1e-4 + current_wait_s(); },
        {.wait_s = [&] { return --pairs_until_idle, current_wait_s(); }, .usual_s = 2e-4});
  };
  const PairedTimes after_it = sample(600);
  CHECK(speedup_of(after_it).low == doctest::Approx(10));
  CHECK_FALSE(after_it.wait_s);

  pairs_until_idle = 1'000'000;
  CHECK(sample(0).wait_s == wait_s);
}
