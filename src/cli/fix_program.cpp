#include "cli/fix_program.hpp"

#include <algorithm>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/fix.hpp"
#include "clcompare/programs/comparison.hpp"
#include "cli/measuring.hpp"
#include "cli/patch_output.hpp"
#include "cli/tracing.hpp"
#include "cli/whole_programs.hpp"

namespace clcompare {
namespace {

/// The changes are tried where the program runs, so --device means what --on does.
Arguments with_device_as_steering(Arguments arguments) {
  if (const auto device = arguments.value("device")) {
    if (!arguments.options.emplace("on", *device).second)
      throw InputError("for a program, --device and --on both name its device: give one of them");
  }
  return arguments;
}

ProgramPlan plan_for_two_runs(const Arguments& arguments, const TraceRequest& request) {
  ProgramPlan plan{.sides = {{"old", request.words, request.device, request.told_type}},
                   .is_of_versions = true,
                   .tolerance = tolerance_from(arguments),
                   .prints_to_standard_error = request.prints_to_standard_error,
                   .print_notice = print_notice};
  ProgramSide& side = plan.sides.front();
  side.capture_folder = request.capture_folder;
  side.capture_limit_bytes = request.capture_limit_bytes;
  side.kernels = request.kernels;
  side.captures_other_launches = request.captures_other_launches;
  return plan;
}

/// Takes back all changes if the whole program does not stand them.
void search_and_run_again(const FixContext& context, const OtherLaunches& others,
                          const ProgramSide& original, BeforeAndAfter* runs,
                          ProgramChanges& changes) {
  Result& result = context.result;
  for (const bool keeps_accuracy : {false, true}) {
    const TemporaryFolder sources;
    fix_captured_kernels(context, others, keeps_accuracy, std::filesystem::absolute(sources.path()),
                         changes);
    if (runs == nullptr || result.fixes.empty()) return;
    result.traces.clear();
    context.observer.progress(1, "running the program with the changes");
    runs->run_after({"new", original.words, original.device, original.told_type, changes.sources,
                     changes.launches},
                    result);
    if (has_times(result.traces.back())) return;
    if (result.traces.front().status != ProgramStatus::ok) {
      result.traces.clear();
      result.warnings.emplace_back(
          "Some of the program's commands fail as it is, so its runs cannot be compared.");
      return;
    }
    const bool traded_accuracy = std::ranges::any_of(result.fixes, &Fix::trades_accuracy);
    changes = {};
    result.fixes.clear();
    result.comparisons.clear();
    for (TriedChange& tried : result.tried_changes) {
      if (tried.outcome != ChangeOutcome::kept) continue;
      tried.outcome = ChangeOutcome::different_output;
      tried.reason = "the whole program did not give its results with all that was kept";
      tried.speedup.reset();
    }
    if (!traded_accuracy) return;
  }
}

}  // namespace

std::vector<Option> fix_program_options() {
  std::vector<Option> options{{"once", "", "do not run the program again with the changes"}};
  for (const auto& list : {tracing_options(), whole_program_options()}) {
    std::ranges::copy_if(list, std::back_inserter(options), [](const Option& option) {
      return option.name != "capture" && option.name != "stop-after" && option.name != "time";
    });
  }
  return options;
}

int fix_program(const Arguments& arguments) {
  refuse_options_of_jobs(arguments);
  RunPlan plan = settings_from(arguments);
  Workers workers = workers_from(arguments);
  const Destinations destinations = checked_destinations(arguments);
  TraceRequest request = trace_request_from(arguments, destinations);
  read_steering(with_device_as_steering(arguments), workers, request);
  const TemporaryFolder captures;
  request.capture_folder = std::filesystem::absolute(captures.path() / "jobs");
  request.captures_other_launches = true;

  const ProgramPlan two_runs = plan_for_two_runs(arguments, request);
  std::optional<BeforeAndAfter> runs;
  if (!arguments.has("once")) {
    print_notice(
        "the program is run twice, the second time with the changes, and again if its results then "
        "differ. Its output is shown once. --once leaves out the later runs");
    runs.emplace(two_runs, workers);
  }
  TraceOutcome outcome = runs ? runs->before() : trace_program(request, workers);
  std::vector<std::string> device_terms;
  for (const JobFile& job : outcome.jobs) plan.jobs.push_back(load_job(job.typed));
  for (TracedKernel& kernel : outcome.trace.kernels) {
    if (!std::exchange(kernel.job, "").empty()) device_terms.push_back(kernel.device);
  }
  outcome.jobs.clear();  // They go with the temporary folder.
  if (plan.jobs.empty() || exit_code_of(outcome) != 0)
    return report_trace(ResultKind::fix, arguments, destinations, outcome);

  workers.reset(timeout_from(arguments));
  Measurement measurement(ResultKind::fix, arguments, {});
  Result& result = measurement.result;
  ProgramChanges changes;
  measurement.measure(workers, device_terms, [&](Bench& bench, const Observer& observer) {
    add_trace(outcome, result);
    search_and_run_again({plan, workers, bench, result, observer}, outcome.other_launches,
                         two_runs.sides.front(), runs ? &*runs : nullptr, changes);
  });
  write_patch(arguments, changes.patch, result);
  draw_conclusions(result);
  measurement.report();  // A kernel that fails when it is run alone is only left as it is.
  return 0;
}

}  // namespace clcompare
