// What must hold for every built-in workload. A new workload is tested with no edit here.

#include <cmath>
#include <limits>

#include <doctest/doctest.h>

#include "native/native_run.hpp"
#include "native/simd_targets.hpp"

// After simd_targets.hpp, which narrows the list of targets.
#include <hwy/targets.h>

namespace clcompare::native {
namespace {

/// Calls check(run) for each workload, precision and native variant, at size n.
template <typename Check>
void for_each_workload(std::int64_t n, const Check& check) {
  for (const std::string& name : built_in_workloads()) {
    const Job job = load_job(name);
    for (const Precision precision : job.precisions) {
      for (const std::string variant : {"naive", "tuned"}) {
        INFO(name, " ", variant, " ", std::string(name_of(precision)), " at ", n);
        NativeRun run(job, n, precision, variant);
        if (variant == "tuned") REQUIRE_FALSE(run.baselines.empty());
        if (!run.baselines.empty()) check(run);
      }
    }
  }
}

/// Changes the first, a middle and the last scalar of each output in turn, and expects a complaint
/// that names the buffer.
template <typename Change>
void check_each_change_is_caught(NativeRun& run, const Change& change) {
  run.run();
  for (const Buffer& buffer : run.instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const Scalar scalar = buffer.type.scalar;
    const std::int64_t count = buffer.count * buffer.type.lanes;
    for (const std::int64_t index : {std::int64_t{0}, count / 2, count - 1}) {
      INFO(buffer.name, "[", index, "]");
      std::byte* address = &run.outputs.get<std::byte>(buffer.name)[index * size_bytes(scalar)];
      const long double right = load_scalar(scalar, address);
      store_scalar(scalar, is_floating(scalar) ? change(right) : std::abs(right - 1), address);
      CHECK(run.complaint().starts_with(buffer.name + "["));
      store_scalar(scalar, right, address);
      CHECK(run.complaint().empty());
    }
  }
}

void check_baselines_pass(NativeRun& run, int threads) {
  INFO(threads, " threads");
  for (const Baseline& baseline : run.baselines) {
    run.run(baseline, threads);
    CHECK(run.complaint() == "");
  }
}

TEST_CASE("the suite has its ten workloads, in order") {
  CHECK(built_in_workloads() == std::vector<std::string>{"vector-add", "add10-2d", "mlp", "julia",
                                                         "serial-loop", "xor-lookup", "matmul",
                                                         "dot", "transpose", "stencil"});
}

TEST_CASE("each baseline is right on one thread and on several, at sizes that no tile divides") {
  for (const std::int64_t n : {1, 2, 3, 17, 64, 131}) {
    for_each_workload(n, [](NativeRun& run) {
      for (const int threads : {1, 2, 5}) check_baselines_pass(run, threads);
    });
  }
}

TEST_CASE("each baseline is right with every instruction set that this processor has") {
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for_each_workload(101, [&](NativeRun& run) {
    for (const std::int64_t target : targets) {
      INFO(std::string(hwy::TargetName(target)));
      hwy::SetSupportedTargetsForTest(target);
      check_baselines_pass(run, 2);
    }
    hwy::SetSupportedTargetsForTest(0);
  });
}

TEST_CASE("a baseline leaves its inputs alone") {
  for_each_workload(37, [](NativeRun& run) {
    run.run();
    for (const Buffer& buffer : run.instance.buffers) {
      if (buffer.access != Access::in) continue;
      CHECK(std::ranges::equal(run.inputs.get<std::byte>(buffer.name),
                               run.outputs.get<std::byte>(buffer.name)));
    }
  });
}

TEST_CASE("each reference catches one element that is a thousandth out") {
  for (const std::int64_t n : {1, 67}) {
    for_each_workload(n, [](NativeRun& run) {
      check_each_change_is_caught(
          run, [](long double right) { return right + 1e-3 * std::max(1.0L, std::abs(right)); });
    });
  }
}

TEST_CASE("each reference catches one NaN, and one infinity") {
  using Limits = std::numeric_limits<long double>;
  for_each_workload(67, [](NativeRun& run) {
    check_each_change_is_caught(run, [](long double) { return Limits::quiet_NaN(); });
    check_each_change_is_caught(run, [](long double) { return Limits::infinity(); });
  });
}

TEST_CASE("each reference rejects output that was never written, and says what it allows") {
  for_each_workload(67, [](NativeRun& run) {
    CHECK_FALSE(run.reference.tolerance.empty());
    CHECK_FALSE(run.complaint().empty());
    for (const std::span<std::byte> memory : run.outputs.memory) {
      std::ranges::fill(memory, std::byte{0});
    }
    CHECK_FALSE(run.complaint().empty());
  });
}

}  // namespace
}  // namespace clcompare::native
