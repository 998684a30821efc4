#include <doctest/doctest.h>

#include "clcompare/core/files.hpp"
#include "plan/model_machine.hpp"

using namespace clcompare;

namespace {

struct TuningFixture {
  TuningFixture() {
    REQUIRE(candidates.size() >= 3);
    machine.time_s = [](const std::string&, const Choice& choice) {
      return choice.candidate == 1 ? 1e-5 : 2e-5;
    };
  }

  /// Measures as a fresh run would: only the cache is left from earlier ones.
  Case measure() {
    machine.calls.clear();
    return Bench(machine, cache.path()).measure(job, gpu, task);
  }

  Job job = load_job("vector-add");
  std::vector<Candidate> candidates =
      std::ranges::find(job.variants, "tuned", &Variant::name)->candidates;
  Device gpu = model_device("gpu0", DeviceType::gpu);
  Task task{.variant = "tuned", .size = mebi};
  ModelMachine machine;
  TemporaryFolder cache;
};

Status wrong_if(bool condition) { return condition ? Status::wrong : Status::ok; }

}  // namespace

TEST_CASE_FIXTURE(TuningFixture,
                  "the fastest candidate wins, and is remembered for that driver and like sizes") {
  const auto first = measure();
  CHECK(first.tuning == candidates[1].tuning);
  CHECK(first.trials.size() == candidates.size());

  CHECK(measure().tuning == candidates[1].tuning);
  CHECK_FALSE(machine.launched(0, mebi));

  task.size = mebi + 3;
  measure();
  CHECK(machine.launched(0, mebi + 3));

  task.size = mebi;
  gpu.driver = "newer";
  measure();
  CHECK(machine.launched(0, mebi));
}

TEST_CASE_FIXTURE(TuningFixture, "a fast candidate that is wrong never wins, even from the cache") {
  measure();
  machine.status = [](const std::string&, const Choice& choice) {
    return wrong_if(choice.candidate == 1);
  };
  const auto measured = measure();
  CHECK(measured.status == Status::ok);
  CHECK(measured.tuning != candidates[1].tuning);
  CHECK(std::ranges::count(measured.trials, Status::wrong, &Trial::status) == 1);
}

TEST_CASE_FIXTURE(TuningFixture, "with no valid candidate, a real failure outranks a limit") {
  machine.status = [](const std::string&, const Choice& choice) {
    return choice.candidate == 2 ? Status::crashed : Status::unsupported;
  };
  const auto measured = measure();
  CHECK(measured.status == Status::crashed);
  CHECK_FALSE(measured.kernel);
}

TEST_CASE_FIXTURE(TuningFixture,
                  "without tuning, a wrong first candidate is reported and not replaced") {
  machine.status = [](const std::string&, const Choice& choice) {
    return wrong_if(choice.candidate == 0);
  };
  task.search = Search::first;
  CHECK(measure().status == Status::wrong);
  task.search = Search::first_valid;
  CHECK(measure().status == Status::ok);
}

TEST_CASE_FIXTURE(TuningFixture, "a hopeless candidate is found out at a small size") {
  machine.time_s = [](const std::string&, const Choice& choice) {
    return choice.n * (choice.candidate == 2 ? 1e-6 : 1e-9);
  };
  CHECK(measure().status == Status::ok);
  CHECK(machine.launched(2, mebi / 16));
  CHECK_FALSE(machine.launched(2, mebi));
  CHECK(machine.launched(1, mebi));
}

TEST_CASE("a short run rules out only a candidate for another kind of device") {
  const Job job = load_job("vector-add");
  const auto& candidates = job.variants.back().candidates;
  for (const auto type : {DeviceType::cpu, DeviceType::gpu}) {
    REQUIRE(candidates.at(1).suits == DeviceType::gpu);
    ModelMachine machine;
    machine.time_s = [](const std::string&, const Choice& choice) {
      return choice.candidate == 1 ? 7e-4 : 1e-4;
    };
    Bench bench(machine, "");
    for (const std::int64_t size : {mebi, 4 * mebi})
      bench.measure(job, model_device("device", type), {.variant = "tuned", .size = size});
    CHECK(machine.launched(1, 4 * mebi) == (type == DeviceType::gpu));
  }
}

TEST_CASE("much data meets a candidate for another kind of device only if that has won") {
  for (const double own_s : {0.9e-4, 1.1e-4}) {
    ModelMachine machine;
    const Job job = load_job("vector-add");
    machine.time_s = [&](const std::string&, const Choice& choice) {
      const bool suits_cpu =
          job.variants.back().candidates[choice.candidate].suits == DeviceType::cpu;
      return suits_cpu ? own_s : choice.candidate == 1 ? 1e-4 : 1.2e-4;
    };
    Bench bench(machine, "");
    for (const std::int64_t size : {8 * mebi, 32 * mebi})
      bench.measure(job, model_device("cpu0", DeviceType::cpu), {.variant = "tuned", .size = size});
    CHECK(machine.launched(0, 8 * mebi));
    CHECK_FALSE(machine.launched(0, 32 * mebi));
    CHECK(machine.launched(1, 32 * mebi) == (own_s > 1e-4));
    CHECK(machine.launched(2, 32 * mebi));
  }
}

TEST_CASE("a clear loser of a long run drops out if it computes, but not if caches could help it") {
  struct CountingMachine : ModelMachine {
    Case run(const std::string& device, const Request& request) override {
      Case measured = ModelMachine::run(device, request);
      measured.bytes = 1e6;
      measured.flops = flops;
      return measured;
    }
    double flops = 0;
  };
  for (const bool computes : {true, false}) {
    CountingMachine machine;
    machine.flops = computes ? 1e9 : 1e6;
    machine.time_s = [](const std::string&, const Choice& choice) {
      return choice.candidate == 1 ? 0.03 : 0.02;
    };
    Bench bench(machine, "");
    for (const std::int64_t size : {mebi, 2 * mebi}) {
      bench.measure(load_job("vector-add"), model_device("gpu0", DeviceType::gpu),
                    {.variant = "tuned", .size = size});
    }
    CHECK(machine.launched(1, 2 * mebi) != computes);
  }
}

TEST_CASE_FIXTURE(TuningFixture, "what cannot run is refused before any launch") {
  gpu.max_allocation_bytes = mebi;
  const auto too_large = measure();
  CHECK(too_large.status == Status::skipped);
  CHECK(too_large.reason.ends_with("the largest size that fits is n = 256Ki"));

  gpu.has_fp64 = false;
  task.precision = Precision::f64;
  CHECK(measure().status == Status::unsupported);
  CHECK(machine.calls.empty());
}
