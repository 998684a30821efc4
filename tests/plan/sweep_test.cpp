#include <cmath>
#include <random>
#include <set>

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/plan/devices.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/early_builds.hpp"
#include "plan/bench/forecast.hpp"
#include "plan/model_machine.hpp"
#include "plan/run/disturbed_cases.hpp"

using namespace clcompare;

namespace {

struct Fixture {
  Result run() {
    Result result{.devices = {model_device("gpu0", DeviceType::gpu),
                              model_device(native_id, DeviceType::native)}};
    Bench bench(machine, "");
    run_plan(plan, bench, result, {[](double, const std::string&) {}, [] {}});
    return result;
  }

  RunPlan plan{.jobs = {load_job("vector-add")}, .roofs = false, .tune = false};
  ModelMachine machine;
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "a crossover is bracketed within 1.25, with the devices taking turns") {
  for (const double even_at : {3e3, 7.7e4, 1.2e6}) {
    machine.time_s = [&](const std::string& device, const Choice& choice) {
      return 1e-9 * (device == native_id ? choice.n : even_at);
    };
    const auto result = run();
    const auto crossover = find_crossovers(result).at(0);
    CHECK(crossover.behind_at.value() < even_at);
    CHECK(crossover.size.value() > even_at);
    CHECK(*crossover.size <= 1.25 * *crossover.behind_at);
    const auto last = result.cases.size() - 1;
    CHECK(result.cases[last].key.device != result.cases[last - 2].key.device);
  }
}

TEST_CASE_FIXTURE(Fixture, "smooth times are bracketed in few steps, and a jump all the same") {
  const auto steps_to_bracket = [&](double even_at) {
    const auto result = run();
    const auto crossover = find_crossovers(result).at(0);
    CHECK(crossover.behind_at.value() < even_at);
    CHECK(crossover.size.value() >= even_at);
    CHECK(*crossover.size <= 1.25 * *crossover.behind_at);
    const auto top = std::ranges::max_element(
        result.cases, {}, [](const Case& measured) { return measured.key.size; });
    return (result.cases.end() - top) / 2 - 1;
  };
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 20; ++trial) {
    const double even_at = 1e4 * std::pow(2, std::uniform_real_distribution(0.0, 9.0)(random));
    CAPTURE(even_at);
    machine.time_s = [&](const std::string& device, const Choice& choice) {
      return device == native_id ? 2e-6 + 18e-6 * choice.n / even_at : 20e-6;
    };
    CHECK(steps_to_bracket(even_at) <= 4);
    machine.time_s = [&](const std::string& device, const Choice& choice) {
      return device != native_id ? 20e-6 : choice.n < even_at ? 17e-6 : 200e-6;
    };
    steps_to_bracket(even_at);
  }
}

TEST_CASE_FIXTURE(Fixture, "each built-in candidate that is launched was built early") {
  plan.tune = true;
  machine.time_s = [](const std::string&, const Choice& choice) { return 1e-12 * choice.n; };
  run();
  std::set<std::size_t> built;
  for (const EarlyBuild& build : machine.early_builds) {
    CHECK(build.device == "gpu0");
    for (const Request& request : build.first_runs) built.insert(request.choice.candidate);
  }
  std::set<std::size_t> launched;
  for (const auto& call : machine.calls) launched.insert(call.request.choice.candidate);
  CHECK(launched.size() > 1);
  CHECK(built == launched);
}

TEST_CASE("a CPU's driver meets each shape of launch early, and only once") {
  const Device cpu = model_device("cpu0", DeviceType::cpu);
  const auto larger_sizes = [&](const std::string& workload, const std::string& variant,
                                const std::vector<std::int64_t>& sizes) {
    EarlyBuildList list;
    const Job job = load_job(workload);
    for (const auto size : sizes) list.add(job, cpu, {.variant = variant, .size = size}, 0);
    std::vector<std::int64_t> listed;
    for (const EarlyBuild& build : list.builds()) {
      for (const Request& request : build.larger_runs) listed.push_back(request.choice.n);
    }
    return listed;
  };
  // The first gives its work-group size, and the second leaves that to the driver.
  CHECK(larger_sizes("dot", "naive", {1024, 4096, 131072, 262144}) ==
        std::vector<std::int64_t>{131072});
  CHECK(larger_sizes("transpose", "naive", {16, 32, 64}) == std::vector<std::int64_t>{32, 64});
}

TEST_CASE_FIXTURE(Fixture, "a user's kernel never runs beside another") {
  plan.jobs = {load_job("cl/examples/sum/sum.toml")};
  machine.status = [](auto&&...) { return Status::unsupported; };  // the model saves no outputs
  run();
  CHECK_FALSE(machine.calls.empty());
  CHECK(machine.early_builds.empty());
}

TEST_CASE_FIXTURE(Fixture, "a default size that would take too long is never launched") {
  machine.time_s = [](const std::string&, const Choice& choice) { return 1e-6 * choice.n; };
  const auto largest = run().cases.back();
  CHECK(largest.status == Status::skipped);
  CHECK(largest.reason.find("over the budget") != std::string::npos);
  CHECK(std::ranges::none_of(machine.calls,
                             [](const auto& call) { return call.request.choice.n > 200'000; }));

  plan.sizes = parse_size_request("1k..16M");
  CHECK(std::ranges::count(run().cases, Status::skipped, &Case::status) == 0);
}

TEST_CASE_FIXTURE(Fixture, "the rung that stands in for a skipped top size is sampled in full") {
  machine.time_s = [](const std::string& device, const Choice& choice) {
    return (device == native_id ? 1e-9 : 1e-8) * choice.n;
  };
  run();
  std::map<std::string, std::map<std::int64_t, int>> most_samples;
  for (const auto& [device, request] : machine.calls) {
    if (request.purpose == Purpose::phases)
      most_samples[device][request.choice.n] = request.rule.max_samples;
  }
  const auto [last_size, last_samples] = *most_samples["gpu0"].rbegin();
  CHECK(last_size < plan.jobs.front().size.default_size);
  CHECK(last_samples > most_samples["gpu0"].begin()->second);
  CHECK(most_samples[native_id][last_size] == last_samples);
}

TEST_CASE_FIXTURE(Fixture, "a slow launch is not taken for slow work") {
  machine.time_s = [](auto&&...) { return 2e-3; };
  plan.quick = true;
  CHECK(std::ranges::count(run().cases, Status::skipped, &Case::status) == 0);
}

TEST_CASE("copies are forecast by the bytes, and the kernel by the arithmetic") {
  const auto timed = [](std::int64_t size, double kernel_s, double total_s) {
    return Case{.key = {.size = size},
                .flops = std::pow(size, 3),
                .bytes = std::pow(size, 2),
                .kernel = Timing{.median_s = kernel_s},
                .total = Timing{.median_s = total_s}};
  };
  const auto small = timed(1, 1e-5, 2e-5);
  const auto large = timed(100, 2e-5, 13e-5);
  const Prospect next{1000, 1e9, 1e6};
  CHECK_FALSE(too_slow({&small, &large}, next, 0.021));
  CHECK(too_slow({&small, &large}, next, 0.019));
}

TEST_CASE_FIXTURE(Fixture, "a sweep waits for one timeout only") {
  machine.time_s = [](auto&&...) { return 1e-3; };
  machine.status = [](const std::string& device, const Choice&) {
    return device == native_id ? Status::ok : Status::timed_out;
  };
  CHECK(std::ranges::count(run().cases, Status::timed_out, &Case::status) == 1);
}

TEST_CASE_FIXTURE(
    Fixture,
    "a listed size is measured in three fresh rounds, and native only once for all modes") {
  machine.time_s = [&](auto&&...) { return 1e-3 * (1 + machine.restarts); };
  plan.sizes = parse_size_request("1000");
  plan.transfers = {Transfer::pinned, Transfer::mapped};
  const auto result = run();
  CHECK(result.cases.size() == 3);
  for (const auto& measured : result.cases)
    CHECK(measured.kernel->round_medians_s == std::vector{1e-3, 2e-3, 3e-3});
}

TEST_CASE_FIXTURE(Fixture, "a case that goes wrong in a later round loses its times") {
  machine.time_s = [](auto&&...) { return 1e-3; };
  machine.status = [&](auto&&...) { return machine.restarts == 2 ? Status::wrong : Status::ok; };
  plan.sizes = parse_size_request("1000");
  const auto measured = run().cases.at(0);
  CHECK(measured.status == Status::wrong);
  CHECK_FALSE(measured.total);
}

TEST_CASE("ladders and midpoints keep to a job's limits") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto step = static_cast<std::int64_t>(1 + random() % 20);
    const Job job{.size = {.min = step, .max = 1 + random() % 10'000'000, .multiple_of = step}};
    const auto sizes = ladder(job.size, 1 + random() % 1000, 1 + random() % 20'000'000, 9);
    CHECK(sizes.size() <= 9);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      CHECK_FALSE(outside_limits(job, sizes[i]));
      const auto middle = i == 0 ? std::nullopt : size_between(job.size, sizes[i - 1], sizes[i]);
      if (middle) CHECK((sizes[i - 1] < *middle && *middle < sizes[i] && *middle % step == 0));
      if (i > 0 && !middle) CHECK(sizes[i] == sizes[i - 1] + step);
    }
  }
}

TEST_CASE("--device selects by kind, id or part of a name") {
  const std::vector<FoundDevice> found{
      {{.id = "gpu0", .name = "NVIDIA H200", .type = DeviceType::gpu}},
      {{.id = "cpu0", .name = "cpu-haswell"}, "/lib/libpocl.so"},
      {{.id = "cpu1", .name = "Simulator of a gpu0"}}};
  std::vector<std::string> warnings;
  const auto select = [&](const std::string& terms) {
    return join(select_devices(found, split(terms, ','), warnings));
  };
  CHECK(select("all") == "gpu0, cpu0, cpu1, native");
  CHECK(select("native,CPU") == "cpu0, cpu1, native");
  CHECK(select("gpu0") == "gpu0");
  CHECK(select("h200,PoCL") == "gpu0, cpu0");
  CHECK(warnings.empty());
  CHECK(select("gpu,accelerator") == "gpu0");
  CHECK(warnings.size() == 1);
  CHECK_THROWS_AS(select("accelerator,native"), NoDeviceError);
  CHECK_THROWS_AS(select("cpu,nvida"), NoDeviceError);
}

TEST_CASE_FIXTURE(Fixture, "a top size that disagrees with its neighbours is measured again") {
  plan.sizes = parse_size_request("1k..16M");
  for (const bool is_stall : {true, false}) {
    int looks = 0;
    machine.time_s = [&](const std::string& device, const Choice& choice) {
      if (device != native_id) return 1.5e-9 * choice.n;
      const bool is_slow = choice.n == 16'000'000 && (++looks == 1 || !is_stall);
      return (is_slow ? 2e-9 : 1e-9) * choice.n;
    };
    const auto result = run();
    const auto top = std::ranges::find_if(result.cases, [](const Case& measured) {
      return measured.key.device == native_id && measured.key.size == 16'000'000;
    });
    CHECK(looks == 2);
    CHECK(top->doubted_kernel_s.value() == doctest::Approx(0.032));
    CHECK(top->kernel->median_s == doctest::Approx(is_stall ? 0.016 : 0.032));
  }
}

TEST_CASE("a kernel that outlasts its own round trip is doubted, and a smooth sweep is not") {
  Result sweep = made_up::streaming_sweep({1000, 10'000, 100'000, 1'000'000});
  CHECK(disturbed_cases(sweep).empty());
  Case& first = sweep.cases.front();
  first.kernel = made_up::timing(2 * first.total->median_s);
  CHECK(disturbed_cases(sweep) == std::vector{first.key});
}

TEST_CASE("a top size that has only outgrown the caches is not doubted") {
  Result sweep = made_up::streaming_sweep({1'000'000, 10'000'000, 100'000'000});
  Case& top = sweep.cases.back();
  top.kernel = top.total = made_up::timing(3 * top.kernel->median_s);
  const double bytes_per_s = top.bytes.value() / top.kernel->median_s;
  Roofs& roofs = std::ranges::find(sweep.devices, top.key.device, &Device::id)->roofs;
  for (const double lead_of_memory : {1.2, 3.0}) {
    roofs.memory_bytes_per_s = lead_of_memory * bytes_per_s;
    roofs.working_sets = {{64 * mebi, 6 * bytes_per_s},
                          {2 * gibi, 5 * bytes_per_s},
                          {4 * gibi, *roofs.memory_bytes_per_s}};
    CHECK(disturbed_cases(sweep).empty() == (lead_of_memory < 1.5));
  }
}

TEST_CASE("a case whose samples were mostly far slower than its fastest is measured again") {
  Result sweep = made_up::streaming_sweep({100'000'000});
  Case& baseline = sweep.cases.back();
  baseline.kernel = baseline.total =
      summarise({0.0224, 0.0243, 0.0226, 0.0269, 0.0223, 0.0220}, Stop::time_budget);
  CHECK(disturbed_cases(sweep).empty());
  baseline.kernel = baseline.total =
      summarise({0.0224, 0.0243, 0.0226, 0.0269, 0.0123, 0.0120}, Stop::time_budget);
  CHECK(disturbed_cases(sweep) == std::vector{baseline.key});
}
