#include "plan/bench/watchdog.hpp"

#include <algorithm>

#include <doctest/doctest.h>

#include "analysis/made_up.hpp"
#include "clcompare/plan/experiments.hpp"
#include "plan/model_machine.hpp"

using namespace clcompare;

namespace {

/// A GPU that is reset after 500 ms.
struct Watched {
  Watched() {
    result.devices[0].watchdog_s = 0.5;
    result.devices[0].compute_units = 1000;
  }

  double longest_s() const {
    double longest = 0;
    for (const auto& call : machine.calls)
      longest = std::max(longest, machine.time_s(call.device, call.request.choice));
    return longest;
  }

  ModelMachine machine;
  Bench bench{machine, ""};
  Result result{.devices = {model_device("gpu0", DeviceType::gpu)}};
  Observer silent{[](double, const std::string&) {}, [] {}};
  RunPlan plan{.jobs = {load_job("vector-add")}, .roofs = false};
};

}  // namespace

TEST_CASE_FIXTURE(Watched, "a default sweep stops at a quarter of the watchdog's time") {
  plan.tune = false;
  machine.time_s = [](const std::string&, const Choice& choice) {
    return 0.18 * choice.n / (32 * mebi);
  };
  run_plan(plan, bench, result, silent);
  CHECK(longest_s() <= 0.125);
  CHECK(longest_s() > 0.01);
  CHECK(made_up::contains(result.cases.back().reason, "watchdog"));
}

TEST_CASE_FIXTURE(Watched, "a candidate that is 1000 times slower shows it in a short heat") {
  machine.time_s = [](const std::string&, const Choice& choice) {
    return (choice.candidate == 1 ? 50 : 0.05) * choice.n / (32 * mebi);
  };
  const Case measured =
      bench.measure(plan.jobs[0], result.devices[0], {.variant = "tuned", .size = 32 * mebi});
  CHECK(measured.status == Status::ok);
  CHECK(machine.launched(1, 32 * mebi / 4096));
  CHECK(longest_s() <= 0.125);
}

TEST_CASE_FIXTURE(Watched,
                  "a candidate that is close to the best is dropped before it is too long") {
  machine.time_s = [](const std::string&, const Choice& choice) {
    return (choice.candidate == 1 ? 0.19 : 0.1) * choice.n / (32 * mebi);
  };
  bench.measure(plan.jobs[0], result.devices[0], {.variant = "tuned", .size = 32 * mebi});
  CHECK(machine.launched(1, 8 * mebi));
  CHECK(longest_s() <= 0.125);
}

TEST_CASE_FIXTURE(Watched, "experiments do not repeat a launch that came near the watchdog") {
  machine.time_s = [](const std::string&, const Choice& choice) { return 0.3 * choice.n / mebi; };
  Case& subject = result.cases.emplace_back(made_up::plain_case("gpu0", mebi, 0.3));
  subject.key.workload = "vector-add";
  subject.key.variant = "naive";
  subject.launches = {{"add", {64}, {1}, 1, 32}};
  result.devices[0].max_work_group = 256;
  run_experiments(plan, bench, result, silent);
  CHECK(longest_s() <= 0.125);
  CHECK(std::ranges::any_of(result.experiments, [](const Experiment& experiment) {
    return made_up::contains(experiment.outcome.reason, "watchdog");
  }));
}

TEST_CASE("the watchdog sees single launches, and not the run that they make up") {
  Case measured = made_up::plain_case("gpu0", 1, 1);
  measured.launches = {{.kernel = "step", .count = 100}};
  CHECK(longest_launch_s(measured) == doctest::Approx(0.01));
  measured.launches = {{.count = 100, .time_s = 0.4}, {.count = 2, .time_s = 0.6}};
  CHECK(longest_launch_s(measured) == doctest::Approx(0.3));
}
