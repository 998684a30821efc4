#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/experiments.hpp"
#include "clcompare/plan/fix.hpp"
#include "clcompare/plan/inspect.hpp"
#include "clcompare/result/file.hpp"
#include "cli/commands.hpp"
#include "cli/explaining.hpp"
#include "cli/outputs.hpp"
#include "cli/saved.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

bool names_a_result(const std::string& operand) { return lower_case(operand).ends_with(".json"); }

/// A saved result is only read, so an option that would change the measuring must not pass in
/// silence.
void refuse_measuring_options(const Arguments& arguments) {
  for (const auto& option : arguments.options) {
    const std::string& name = option.first;
    if (name != "detail" && name != "json" && name != "csv" && name != "markdown" &&
        name != "html") {
      throw InputError("--" + name + " changes what is measured, but " +
                       arguments.operands.front() +
                       " is a saved result; leave it out, or name the workload or job file");
    }
  }
}

int explain_saved(const Arguments& arguments) {
  if (arguments.operands.size() > 1) {
    throw InputError(
        "explain takes one saved result and nothing beside it; `clcompare report` sets several "
        "side by side");
  }
  refuse_measuring_options(arguments);
  const Destinations destinations = checked_destinations(arguments);
  const std::filesystem::path path = arguments.operands.front();
  Result result = reopen_result(path);
  if (result.kind == ResultKind::run) result.kind = ResultKind::explain;
  deliver(destinations, {{path.stem().string(), std::move(result)}}, terminal_style(arguments));
  return 0;
}

/// Gives each device the roofs of the recorded one with its name.
void adopt_roofs(const std::string& path, const Result& recorded, Result& result) {
  for (Device& device : result.devices) {
    const auto same = std::ranges::find_if(recorded.devices, [&](const Device& other) {
      return other.type == device.type && lasting_name(other) == lasting_name(device) &&
             other.platform == device.platform && other.roofs.f32_flops_per_s;
    });
    if (same != recorded.devices.end()) {
      device.roofs = same->roofs;
    } else {
      print_notice(
          fmt::format("--from: {} holds no roofs of {} ({})", path, device.id, device.name));
    }
  }
}

int explain(const Arguments& arguments) {
  if (!arguments.program.empty()) return explain_program(arguments);
  if (arguments.operands.empty()) {
    throw InputError(
        "explain needs a workload, a job file or a saved result, as in `clcompare explain "
        "vector-add`, or a program, as in `clcompare explain -- ./program`; `clcompare workloads` "
        "lists the workloads");
  }
  for (const Option& option : tracing_options()) {
    if (arguments.has(option.name))
      throw InputError("--" + option.name + " needs a program, after --");
  }
  if (std::ranges::any_of(arguments.operands, names_a_result)) return explain_saved(arguments);
  const ExplainRequest request = explain_request_from(arguments, plan_from(arguments));
  Workers workers = workers_from(arguments);
  return explain_jobs(arguments, request, workers);
}

}  // namespace

ExplainRequest explain_request_from(const Arguments& arguments, RunPlan plan) {
  const auto from = arguments.value("from");
  return {std::move(plan), device_terms_from(arguments), from ? load_result(*from) : Result()};
}

int explain_jobs(const Arguments& arguments, const ExplainRequest& request, Workers& workers) {
  RunPlan plan = request.plan;
  Measurement measurement(ResultKind::explain, arguments, plan.jobs, notes_on_sizes(plan));
  Result& result = measurement.result;
  plan.kept_roofs = measurement.kept_roofs();
  plan.reuses_roofs = true;
  std::vector<Inspection> texts;
  measurement.measure(workers, request.device_terms, [&](Bench& bench, const Observer& observer) {
    if (const auto from = arguments.value("from")) adopt_roofs(*from, request.recorded, result);
    require_a_device_for_each_job(plan, result);
    run_plan(plan, bench, result, within_stage(observer, 0, 0.4));
    const std::size_t warnings_printed = result.warnings.size();
    texts = inspect_cases(plan, workers, bench, result, within_stage(observer, 0.4, 0.6));
    std::for_each(result.warnings.begin() + warnings_printed, result.warnings.end(), print_notice);
    // A program's cures come first, since each that gains spares the experiments on its cause.
    if (request.traced != nullptr) {
      try_cures({plan, workers, bench, result, within_stage(observer, 0.6, 0.9)});
      run_experiments(plan, bench, result, within_stage(observer, 0.9, 1));
    } else {
      run_experiments(plan, bench, result, within_stage(observer, 0.6, 0.8));
      try_cures({plan, workers, bench, result, within_stage(observer, 0.8, 1)});
    }
  });
  if (request.traced != nullptr) add_trace(*request.traced, result);
  draw_conclusions(result);
  add_named_lines(texts, result);
  return measurement.report();
}

Command explain_command() {
  auto options = measuring_options();
  options.push_back(kernel_option());
  options.push_back({"from", "RESULT.json",
                     "take the devices' roofs from that result, and do not measure them again"});
  std::ranges::copy(tracing_options(), std::back_inserter(options));
  return {"explain",
          "WORKLOAD, JOB.toml or RESULT.json",
          "Says why a device loses, and what would help. With `-- PROGRAM [ARGUMENT]...` at the "
          "end, it runs that program once, and explains its calls and its costliest kernels.",
          options,
          {"clcompare explain -- ./program input.dat",
           "clcompare explain vector-add --size 8454144 --transfer pageable",
           "clcompare explain julia --variant naive --size 1000 --device gpu,native",
           "clcompare explain my.toml", "clcompare explain saved.json"},
          explain,
          /*takes_program=*/true};
}

}  // namespace clcompare
