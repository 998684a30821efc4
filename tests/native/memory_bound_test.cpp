// What suite_test.cpp cannot reach: large sizes of the memory-bound workloads, and the probes.

#include <numeric>

#include <doctest/doctest.h>

#include "native/native_run.hpp"

namespace clcompare::native {
namespace {

void check_all_baselines(NativeRun& run) {
  REQUIRE_FALSE(run.baselines.empty());
  for (const Baseline& baseline : run.baselines) {
    for (const int threads : {1, 3}) {
      run.run(baseline, threads);
      CHECK(run.complaint() == "");
    }
  }
}

NativeRun probe(const std::string& name, std::map<std::string, std::int64_t> overrides) {
  const Job job = load_job("probes/" + name);
  return NativeRun(job,
                   {.variant = job.variants.back().name,
                    .n = job.size.default_size,
                    .overrides = std::move(overrides)},
                   "tuned");
}

TEST_CASE("baselines are right past their blocks and bands") {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    for (const auto& [name, n] :
         {std::pair{"transpose", 1029}, {"transpose", 1040}, {"dot", 500009}}) {
      NativeRun run(load_job(name), n, precision);
      check_all_baselines(run);
    }
  }
}

TEST_CASE("dot notices a few terms lost from millions") {
  NativeRun run(load_job("dot"), 4'000'037, Precision::f32);
  run.run();
  const auto a = run.inputs.get<float>("a");
  const auto b = run.inputs.get<float>("b");
  float& result = run.outputs.get<float>("result")[0];
  const float whole = result;
  for (const std::int64_t lost : {5, 256, 1'000'000}) {
    result = whole - std::inner_product(a.end() - lost, a.end(), b.end() - lost, 0.0);
    CHECK(run.complaint().starts_with("result[0] is "));
  }
}

TEST_CASE("the memory probe's check notices a lost pass, and a lost write") {
  for (const std::int64_t streams : {1, 2, 3}) {
    NativeRun run = probe("memory", {{"streams", streams}, {"passes", 5}});
    check_all_baselines(run);
    run.outputs.get<std::uint32_t>("out")[1] += 1;
    CHECK_FALSE(run.complaint().empty());
    run.instance.names["passes"] = 4;
    run.run();
    CHECK(run.complaint().starts_with("the values that it read add up to "));
  }
}

TEST_CASE("the multiply-add probes' checks notice a loop that was cut short") {
  NativeRun peak = probe("peak", {{"rounds", 512}});
  check_all_baselines(peak);
  peak.instance.names["count"] -= 1280;
  peak.run();
  CHECK(peak.complaint().starts_with("counts[0] is "));

  NativeRun intensity = probe("intensity", {{"rounds", 200}});
  check_all_baselines(intensity);
  intensity.instance.names["rounds"] = 199;
  intensity.run();
  CHECK(intensity.complaint().starts_with("the sums add up to "));
}

}  // namespace
}  // namespace clcompare::native
