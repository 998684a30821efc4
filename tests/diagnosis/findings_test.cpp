#include "clcompare/diagnosis/findings.hpp"

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/analysis/wording.hpp"

using namespace clcompare;
using namespace clcompare::made_up;

namespace {

std::string codes_of(const Result& result) {
  std::vector<std::string> codes;
  for (const Finding& finding : find_causes(result)) codes.push_back(name_of(finding.code));
  return join(codes);
}

/// A million elements of heavy arithmetic, at a twentieth of the GPU's roof: 0.1 s.
Result slow_kernel(const std::vector<std::int64_t>& global,
                   const std::vector<std::int64_t>& local) {
  Result result = streaming_sweep({1'000'000}, 1e5);
  result.cases[0] = with_kernel_s(result.cases[0], 0.1);
  result.cases[0].launches = {{"slow", global, local, 1, 32}};
  return result;
}

Case& add_experiment(Result& result, FindingCode tests, const std::string& change,
                     double kernel_s) {
  const Case& subject = result.cases[0];
  result.experiments.push_back({subject.key, tests, change, with_kernel_s(subject, kernel_s)});
  return result.experiments.back().outcome;
}

}  // namespace

TEST_CASE("healthy kernels get their roof and no more") {
  CHECK(codes_of(streaming_sweep({1'000'000}, 1e5)) == "compute-bound");
  CHECK(codes_of(streaming_sweep({100'000'000})) == "transfer-bound, memory-bound");
}

TEST_CASE("a tiny job is too small before all else") {
  Result result = streaming_sweep({9});
  result.cases[0].launches = {{"add", {9}, {1}, 1, 32}};
  CHECK(codes_of(result) == "too-small");

  SUBCASE("even with a slow kernel, if the host is done before a launch would be") {
    result.cases[0] = with_kernel_s(result.cases[0], 1e-4);
    CHECK(codes_of(result) == "too-small");
    CHECK_FALSE(contains(find_causes(result).at(0).message, "outweighs the work"));
  }
  SUBCASE("and larger sizes give the crossover") {
    for (const Case& larger : streaming_sweep({10'000, 100'000, 10'000'000}).cases) {
      result.experiments.push_back({result.cases[0].key, FindingCode::too_small, "", larger});
    }
    const Finding finding = find_causes(result).at(0);
    CHECK(contains(finding.advice, "n = 100k and keep the data on the device"));
    CHECK(contains(finding.advice, "Up to n = 10k, use plain CPU code"));
    CHECK(finding.gain > 1000);
    CHECK(finding.gain_kind == GainKind::ratio);
    CHECK(describe_gain(finding).empty());
  }
}

TEST_CASE("a sweep is explained at its two ends") {
  const auto findings = find_causes(streaming_sweep({10, 1000, 100'000, 1'000'000, 100'000'000}));
  REQUIRE(findings.size() == 3);
  CHECK(findings[0].key.size == 100'000'000);
  CHECK(findings[2].key.size == 10);
  CHECK(findings[2].code == FindingCode::too_small);
}

TEST_CASE("pageable memory is blamed only where pinned memory does better") {
  Result result = streaming_sweep({100'000'000});
  const Case pinned = result.cases[0];
  result.cases[0].key.transfer = Transfer::pageable;
  CHECK(codes_of(result) == "transfer-bound, memory-bound");

  result.cases[0].total = timing(3 * pinned.total->median_s);
  CHECK(codes_of(result) == "transfer-bound, pageable-memory, memory-bound");
  CHECK_FALSE(find_causes(result).at(1).gain);

  result.experiments = {{result.cases[0].key, FindingCode::pageable_memory, "pinned", pinned}};
  CHECK(*find_causes(result).at(1).gain == doctest::Approx(3));
}

TEST_CASE("small work-groups") {
  Result result = slow_kernel({1000, 1000}, {1, 1});
  CHECK(codes_of(result) == "small-work-group");
  CHECK_FALSE(find_causes(result).at(0).gain);
  Case& outcome = add_experiment(result, FindingCode::small_work_group, "local = [8, 8]", 0.005);

  SUBCASE("get the gain that was measured") {
    CHECK(*find_causes(result).at(0).gain == doctest::Approx(20));
    CHECK(contains(find_causes(result).at(0).advice, "local = [8, 8]"));
  }
  SUBCASE("get no gain from a wrong output") {
    outcome.status = Status::wrong;
    CHECK_FALSE(find_causes(result).at(0).gain);
  }
  SUBCASE("get no gain from a time that cannot be true") {
    outcome.kernel = timing(1e-6);
    CHECK_FALSE(find_causes(result).at(0).gain);
  }
  SUBCASE("are ruled out by a gain inside the noise") {
    outcome.kernel = timing(0.095);
    CHECK(codes_of(result) == "below-roof");
    CHECK(contains(find_causes(result).at(0).evidence, "no gain from local = [8, 8]"));
  }
  SUBCASE("get no gain that busier cores can explain") {
    result.cases[0].contention = 0.5;
    CHECK(find_causes(result).at(0).gain.value_or(0) == doctest::Approx(20));
    outcome.kernel = timing(0.04);
    CHECK(codes_of(result) == "below-roof");
  }
  SUBCASE("are ruled out if the unchanged case gains as much") {
    outcome.kernel = timing(0.06);
    add_experiment(result, FindingCode::below_roof, "nothing changed", 0.061);
    result.experiments.back().is_control = true;
    CHECK(codes_of(result) == "below-roof");
  }
}

TEST_CASE("a prime range forces small groups on the driver") {
  CHECK(codes_of(slow_kernel({1'000'003}, {})) == "small-work-group");
  CHECK(codes_of(slow_kernel({1'000'000}, {})) == "below-roof");
}

TEST_CASE("too few work-items are not mistaken for small groups") {
  CHECK(codes_of(slow_kernel({1}, {1})) == "low-parallelism");
  CHECK(codes_of(slow_kernel({100}, {})) == "low-parallelism");
}

TEST_CASE("a middling number of work-items needs proof") {
  Result result = slow_kernel({16'384}, {64});
  CHECK(codes_of(result) == "below-roof");

  Case& larger = add_experiment(result, FindingCode::low_parallelism, "--size 4M", 0.1);
  larger.key.size *= 4;
  *larger.flops *= 4;
  larger.launches[0].global = {65'536};
  CHECK(codes_of(result) == "low-parallelism");
  CHECK(*find_causes(result).at(0).gain == doctest::Approx(4));

  larger.kernel = timing(0.39);
  CHECK(codes_of(result) == "below-roof");
}

TEST_CASE("a parallel variant in the same run gives the gain") {
  Result result = slow_kernel({100}, {});
  result.cases.push_back(streaming_case(gpu(), 1'000'000, 1e5));
  result.cases[0].key.variant = "naive";
  CHECK(*find_causes(result).at(0).gain == doctest::Approx(0.1 / 5.01e-3));
  CHECK(describe_gain(find_causes(result).at(0)) == "measured gain 20x");
}

TEST_CASE("the larger of two faults comes first") {
  Result result = slow_kernel({1'000'000}, {16});
  add_experiment(result, FindingCode::small_work_group, "local = [64]", 0.05);
  add_experiment(result, FindingCode::fp64_penalty, "-cl-single-precision-constant", 0.01);
  CHECK(codes_of(result) == "fp64-penalty, small-work-group");
}

TEST_CASE("weak doubles show in the roofs alone") {
  Result result = slow_kernel({1'000'000}, {256});
  result.devices[0].roofs.f64_flops_per_s = 1e12;
  for (Case& measured : result.cases) measured.key.precision = Precision::f64;
  CHECK(codes_of(result) == "fp64-penalty, compute-bound");
}

TEST_CASE("a device whose roof is below the host's is simply slower") {
  Device weak = gpu();
  weak.roofs.f32_flops_per_s = 1e11;
  const Result result{
      .devices = {weak, host()},
      .cases = {streaming_case(weak, 1'000'000, 1e5), streaming_case(host(), 1'000'000, 1e5)}};
  CHECK(codes_of(result) == "slower-device, compute-bound");
}

TEST_CASE("start-up is named last, and only while it spoils the win") {
  Result result = streaming_sweep({1'000'000}, 1e5);
  result.cases[0].build_s = 0.05;
  CHECK(codes_of(result) == "compute-bound");
  result.cases[0].build_s = 0.5;
  CHECK(codes_of(result) == "compute-bound, startup-cost");
}

TEST_CASE("a narrow launch beside a wide one is suspected, and not ruled out") {
  Result result = slow_kernel({1'000'000}, {256});
  CHECK(contains(find_causes(result).at(0).evidence, "too few work-items"));
  result.cases[0].launches.push_back({"finish", {1}, {1}, 1, 32});
  CHECK_FALSE(contains(find_causes(result).at(0).evidence, "too few work-items"));
  CHECK(contains(find_causes(result).at(0).advice, "finish has only 1 work-item"));
}

TEST_CASE("what gave a gain is not also ruled out") {
  Result result = slow_kernel({1'000'000}, {256});
  for (Case& measured : result.cases) measured.key.precision = Precision::f64;
  add_experiment(result, FindingCode::fp64_penalty, "--precision f32", 0.02);
  CHECK(codes_of(result) == "fp64-penalty, below-roof");
  CHECK_FALSE(contains(find_causes(result).at(1).evidence, "no gain"));
}

TEST_CASE("a kernel at half its roof is told what tuning could gain") {
  Result result = streaming_sweep({1'000'000}, 1e5);
  CHECK(contains(find_causes(result).at(0).advice, "Little is left"));
  result.cases[0] = with_kernel_s(result.cases[0], 0.01);
  CHECK(contains(find_causes(result).at(0).advice, "Tuning can gain 2.0x at most"));
}

TEST_CASE("a device that shares the host's memory is pointed to mapped transfers") {
  Result result = streaming_sweep({100'000'000});
  CHECK_FALSE(contains(find_causes(result).at(0).advice, "--transfer mapped"));
  result.devices[0].shares_host_memory = true;
  CHECK(contains(find_causes(result).at(0).advice, "--transfer mapped"));
}
