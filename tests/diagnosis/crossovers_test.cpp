#include "clcompare/analysis/crossovers.hpp"

#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/predict.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/diagnosis/verdicts.hpp"

using namespace clcompare;
using namespace clcompare::made_up;

namespace {

Crossover crossover_in(const Result& result, Scenario scenario) {
  return find_crossovers(result).at(static_cast<std::size_t>(scenario));
}

/// Sizes 1, 4, 16, ... at which `device` is faster than native by the given factors.
Result sweep_on(const Device& device, const std::vector<double>& speedups) {
  Result result{.devices = {device, host()}};
  std::int64_t size = 1;
  for (const double speedup : speedups) {
    result.cases.push_back(plain_case(device.id, size, 1 / speedup));
    result.cases.push_back(plain_case(native_id, size, 1));
    size *= 4;
  }
  return result;
}

}  // namespace

Verdict only_verdict(const Result& result) {
  const ResultIndex index(result);
  return verdict_on(index, all_benchmarks(index).at(0));
}

TEST_CASE("a crossover is the size from which the device stays ahead") {
  const Crossover found =
      crossover_in(sweep_on(gpu(), {0.1, 1.5, 0.8, 1.01, 3, 9}), Scenario::resident);
  CHECK(found.size == 256);
  CHECK(found.behind_at == 16);
  CHECK(found.baseline == native_id);
}

TEST_CASE("a crossover lies where the lead begins, just below where it is clear") {
  Result result = sweep_on(gpu(), {0.1, 0.3, 0.8, 2, 9});
  result.cases.push_back(plain_case("gpu0", 40, 1 / 1.02));
  result.cases.push_back(plain_case(native_id, 40, 1));
  CHECK(crossover_in(result, Scenario::resident).size == 40);
}

TEST_CASE("on shared cores, a lead at the last size alone is no crossover") {
  CHECK_FALSE(crossover_in(sweep_on(opencl_cpu(), {0.1, 0.5, 0.9, 1.7}), Scenario::resident).size);
  CHECK(crossover_in(sweep_on(opencl_cpu(), {0.1, 0.5, 1.6, 1.7}), Scenario::resident).size == 16);
}

TEST_CASE("a device that is never clearly ahead has no crossover") {
  const Crossover tie =
      crossover_in(sweep_on(opencl_cpu(), {0.01, 0.5, 1.08, 1.2, 1.15}), Scenario::resident);
  CHECK_FALSE(tie.size);
  CHECK(contains(tie.reason, "too narrow a lead"));

  const Crossover lapse = crossover_in(sweep_on(gpu(), {0.1, 3, 0.5}), Scenario::resident);
  CHECK_FALSE(lapse.size);
  CHECK(lapse.reason == "it is 2.0x slower at n = 16, although it is 3.0x faster at n = 4");
}

TEST_CASE("overlapping intervals are level, whatever the medians") {
  Result result = sweep_on(gpu(), {1.3});
  result.cases[0].kernel = timing(1 / 1.3, 0.4);
  const ResultIndex index(result);
  CHECK(describe_ratio(*compare_with_baseline(index, result.cases[0], Scenario::resident)) ==
        "level");
}

TEST_CASE("a slow link is told apart from a size that is not yet large enough") {
  const Result streaming = streaming_sweep({1000, 100'000, 10'000'000});
  CHECK(crossover_in(streaming, Scenario::resident).size == 100'000);
  const Crossover never = crossover_in(streaming, Scenario::round_trip);
  CHECK_FALSE(never.size);
  CHECK(contains(never.reason, "slower than the CPU's own memory"));
  // The copies take 12.015 ms, and each run saves 2.4 ms - 0.13 ms.
  CHECK(never.repaid_after_runs == 6);

  Result growing{.devices = {gpu(), host()}};
  for (const Device& device : growing.devices) {
    growing.cases.push_back(streaming_case(device, 1'000'000, 130));
    growing.cases.push_back(streaming_case(device, 16'000'000, 400));
  }
  CHECK(
      contains(crossover_in(growing, Scenario::round_trip).reason, "n = 16M, but the gap narrows"));
}

TEST_CASE("a cold start counts the context, the build and the first run") {
  Result result = sweep_on(gpu(), {4});
  result.cases[0].context_s = 0.5;
  result.cases[0].build_s = 0.25;
  result.cases[0].first_run_s = 1;
  result.cases[1].build_s = 9;  // native code is compiled ahead of time
  const ResultIndex index(result);
  CHECK(compare_with_baseline(index, result.cases[0], Scenario::cold)->speedup ==
        doctest::Approx(0.5));
}

TEST_CASE("sizes that one side skipped or got wrong are not compared") {
  Result result = sweep_on(gpu(), {0.1, 0.5, 5, 50});
  result.cases[4] = {.key = result.cases[4].key, .status = Status::wrong};
  result.cases[7] = {.key = result.cases[7].key, .status = Status::skipped};
  CHECK(contains(crossover_in(result, Scenario::resident).reason, "n = 4, but the gap narrows"));
}

TEST_CASE("native answers with its variant of the same name, and never mixes two") {
  Result result = sweep_on(gpu(), {2, 2});
  result.cases[0].key.variant = result.cases[2].key.variant = "naive";
  CHECK(ResultIndex(result).baseline_case(result.cases[0]) == &result.cases[1]);

  result.cases.push_back(result.cases[1]);
  result.cases.back().key.variant = "naive";
  CHECK(ResultIndex(result).baseline_case(result.cases[0]) == &result.cases.back());
  CHECK(ResultIndex(result).baseline_case(result.cases[2]) == nullptr);
}

TEST_CASE("without native the baseline is an OpenCL CPU's kernel time, and that is said") {
  Result result{.devices = {gpu(), opencl_cpu()},
                .cases = {plain_case("gpu0", 1, 1), plain_case("cpu0", 1, 2)}};
  result.cases[1].total = timing(10);
  const ResultIndex index(result);
  CHECK(compare_with_baseline(index, result.cases[0], Scenario::round_trip)->speedup == 2);
  CHECK(contains(caveats(index).at(0), "kernel time of cpu0"));
}

TEST_CASE("--baseline holds native against a GPU's whole round trip") {
  Result result = streaming_sweep({10'000'000});
  result.baseline = "gpu0";
  CHECK(crossover_in(result, Scenario::round_trip).device == native_id);
  CHECK(crossover_in(result, Scenario::round_trip).size == 10'000'000);
  CHECK_FALSE(crossover_in(result, Scenario::resident).size);
}

TEST_CASE("a round trip that is far quicker than its own kernel wins nothing") {
  Result result{.devices = {opencl_cpu(), host()},
                .cases = {plain_case("cpu0", 1000, 0.012), plain_case(native_id, 1000, 0.022)}};
  const auto standing = [&] {
    return compare_with_baseline(ResultIndex(result), result.cases[0], Scenario::round_trip)
        .value()
        .standing;
  };
  CHECK(standing() == Comparison::Standing::ahead);
  result.cases[0].kernel = timing(0.022);
  CHECK(standing() == Comparison::Standing::level);
}

TEST_CASE("on noisy curves, a reported crossover holds at half and at twice its size") {
  std::mt19937 random(7);
  std::lognormal_distribution<double> noise(0, 0.05);
  std::uniform_real_distribution<double> final_speedup(0.7, 6);
  int reported = 0;
  int confirmed = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const double limit = final_speedup(random);
    const auto speedup_at = [&](double size) { return noise(random) / (1 / limit + 1000 / size); };
    Result result{.devices = {opencl_cpu(), host()}};
    for (double size = 100; size < 1e6; size *= 1.25) {
      result.cases.push_back(plain_case("cpu0", std::lround(size), 1 / speedup_at(size)));
      result.cases.push_back(plain_case(native_id, std::lround(size), 1));
    }
    if (const auto size = crossover_in(result, Scenario::resident).size) {
      ++reported;
      confirmed += speedup_at(*size / 2.0) < 1 && speedup_at(*size * 2.0) > 1 ? 1 : 0;
    }
  }
  CHECK(reported > 240);
  CHECK(confirmed >= 0.9 * reported);
}

TEST_CASE("a case is held against the roof for its working set, and the launch") {
  const auto large =
      *place_on_roofline(gpu(), with_kernel_s(streaming_case(gpu(), 100'000'000), 2.42e-3));
  CHECK(large.share_of_roof == doctest::Approx(0.5));
  CHECK(large.kernel_bound == Bound::memory);
  CHECK(large.round_trip_bound == Bound::link);

  const Case on_the_edge = streaming_case(gpu(), 4'000'000);
  CHECK(place_on_roofline(gpu(), on_the_edge)->kernel_bound == Bound::memory);
  const auto cached = *place_on_roofline(gpu(), with_kernel_s(on_the_edge, 3e-5));
  CHECK(cached.roof_s == doctest::Approx(48e6 / 3e12 + 1e-5));
  CHECK(cached.kernel_bound == Bound::cache);

  const auto tiny = *place_on_roofline(gpu(), with_kernel_s(streaming_case(gpu(), 10), 8e-6));
  CHECK(tiny.share_of_roof == doctest::Approx(1));
  CHECK(tiny.round_trip_bound == Bound::latency);

  CHECK(place_on_roofline(gpu(), streaming_case(gpu(), 1'000'000, 1e4))->kernel_bound ==
        Bound::compute);
  CHECK_FALSE(place_on_roofline(gpu(), plain_case("gpu0", 1, 1)));
}

TEST_CASE("31 ns for four million elements earns nothing, with roofs or without") {
  for (const bool has_roofs : {true, false}) {
    Result result = streaming_sweep({4 * mebi});
    if (!has_roofs) result.devices[1].roofs = {};
    CHECK_FALSE(is_implausible(result.devices[1], result.cases[1]));
    result.cases[1].kernel = timing(31e-9);
    CHECK(find_causes(result).at(0).code == FindingCode::implausible_timing);
    CHECK_FALSE(compare_with_baseline(ResultIndex(result), result.cases[0], Scenario::resident));
    CHECK(only_verdict(result).winner == "-");
  }
}

TEST_CASE("re-reads that [work] counts do not make a time implausible") {
  Case measured = streaming_case(gpu(), 100'000'000);
  *measured.bytes *= 50;
  CHECK_FALSE(is_implausible(gpu(), measured));
}

TEST_CASE("a prediction adds the copies, their latencies, the launch and the higher roof") {
  const Demand demand{.to_device_bytes = 2e9,
                      .readback_bytes = 1e9,
                      .to_device_copies = 2,
                      .readback_copies = 1,
                      .bytes = 3e9,
                      .flops = 1e11,
                      .working_set_bytes = 3e9};
  CHECK(predict(gpu(), demand).total_s ==
        doctest::Approx(0.2 + 1e-5 + 5e-3 + 1e-5 + 0.1 + 5e-6).epsilon(1e-9));
  CHECK(predict(host(), demand).total_s == doctest::Approx(0.2));
  CHECK(missing_roof(opencl_cpu(), demand) == MissingRoof::link);
  CHECK_FALSE(missing_roof(host(), demand));
}

TEST_CASE("cache roofs are the plateaus of the curve, not its slopes") {
  Roofs roofs{.memory_bytes_per_s = 3};
  for (const double rate : {17.0, 18.0, 15.0, 10.5, 10.3, 10.2, 7.8, 3.5, 3.0}) {
    roofs.working_sets.push_back({kibi << roofs.working_sets.size(), rate});
  }
  const auto levels = cache_roofs(roofs);
  REQUIRE(levels.size() == 2);
  CHECK(levels[0].bytes_per_s == 18);
  CHECK(levels[1].size_bytes == 32 * kibi);
}

TEST_CASE("a busy machine's delay is not taken for latency") {
  Result result = sweep_on(opencl_cpu(), {0.5});
  result.cases[0].kernel_device = timing(0.5);
  CHECK(fixed_costs(result.devices[0], result.cases[0]).launches_s < 1e-3);
}

TEST_CASE("a lead too narrow for a crossover is not called level") {
  const Verdict verdict = only_verdict(sweep_on(opencl_cpu(), {0.5, 1.15, 1.15}));
  CHECK(verdict.winner == "cpu0");
  CHECK(verdict.devices.at(0).round_trip == "barely (1.1x faster)");
  CHECK_FALSE(contains(join(verdict.devices.at(0).sentences), "level"));
}

TEST_CASE("a wide lead at one size is not called narrow") {
  const auto judged = only_verdict(sweep_on(opencl_cpu(), {0.5, 0.9, 11})).devices.at(0);
  CHECK(judged.round_trip == "only at n = 16 (11x faster)");
  CHECK_FALSE(contains(join(judged.sentences), "narrow"));
}

TEST_CASE("a crossover after a wide gap is given as a range") {
  Result result = sweep_on(gpu(), {0.5, 8});
  CHECK(only_verdict(result).devices.at(0).resident ==
        "yes, from somewhere between n = 1 and 4 (8.0x faster at 4)");
  CHECK(contains(crossover_in(result, Scenario::resident).reason, "between n = 1 and 4"));

  result.cases[0].key.size = result.cases[1].key.size = 2;
  CHECK(only_verdict(result).devices.at(0).resident == "yes, from n = 4 (8.0x faster at 4)");
}
