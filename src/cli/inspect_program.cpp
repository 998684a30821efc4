#include "cli/inspect_program.hpp"

#include <algorithm>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/inspect.hpp"
#include "clcompare/result/untimed_trace.hpp"
#include "cli/captured_program.hpp"
#include "cli/measuring.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

std::vector<Site> sites_without_times(std::vector<Site> sites) {
  for (Site& site : sites) site.seconds = 0;
  std::ranges::stable_sort(sites, std::greater<>(), &Site::count);
  return sites;
}

/// What does not change from run to run, in an order that does not either.
Trace counts_of(const Trace& trace) {
  Trace counts = without_times(trace);
  counts.threads = 0;
  counts.kernels.clear();
  for (const TracedKernel& kernel : trace.kernels) {
    counts.kernels.push_back({.name = kernel.name,
                              .device = kernel.device,
                              .launches = kernel.launches,
                              .job = kernel.job,
                              .capture_problem = kernel.capture_problem,
                              .sites = sites_without_times(kernel.sites)});
  }
  for (const TracedCopies& copies : trace.copies) {
    counts.copies.push_back(
        {copies.direction, copies.count, copies.bytes, 0, sites_without_times(copies.sites)});
  }
  for (const auto builds :
       {&Patterns::first_builds, &Patterns::rebuilds, &Patterns::builds_with_other_options}) {
    const Pattern& pattern = trace.patterns.*builds;
    counts.patterns.*builds = {.count = pattern.count, .sites = sites_without_times(pattern.sites)};
  }
  std::ranges::sort(counts.devices);
  std::ranges::sort(counts.calls, {}, &TracedCall::name);
  std::ranges::sort(counts.kernels, {},
                    [](const TracedKernel& one) { return std::tie(one.name, one.device); });
  return counts;
}

}  // namespace

int inspect_program(const Arguments& arguments, const Device& model) {
  refuse_options_of_jobs(arguments);
  const Destinations destinations = checked_destinations(arguments, inputs_of(arguments, {}));
  TraceRequest request = trace_request_from(arguments, destinations);
  request.counts_exactly = true;
  request.jobs_are_only_simulated = !request.capture_folder;
  Workers workers(timeout_from(arguments));
  if (const auto reason = why_no_simulator(workers)) throw NoSimulatorError(*reason);
  const CapturedProgram program = capture_every_kernel(arguments, request, workers);
  if (program.outcome.was_interrupted) throw Interrupted();

  Result result{.kind = ResultKind::inspect,
                .tool = describe_tool(arguments),
                .complete = !program.outcome.was_stopped,
                .devices = {model},
                .inspections = count_all_launches(program, model, workers)};
  add_trace(program.outcome, result);
  result.trace = counts_of(result.trace.value());
  std::ranges::sort(result.jobs, {}, &JobFile::workload);
  // Under one key, the kernels are weighed against each other, as those of a job are.
  for (Inspection& inspection : result.inspections)
    inspection.key = {result.trace->program, "default",     model.id, 1,
                      Precision::f32,        Transfer::none};
  draw_conclusions(result);
  deliver(destinations, {{"inspection", result}}, terminal_style(arguments));

  const auto is_faulty = [](const Inspection& one) {
    return !one.faults.empty() || !one.problem.empty();
  };
  const bool has_failed =
      result.inspections.empty() || std::ranges::any_of(result.inspections, is_faulty) ||
      std::ranges::any_of(result.findings,
                          [](const Finding& one) { return one.code == FindingCode::failed_call; });
  return std::max(exit_code_of(program.outcome), has_failed ? 1 : 0);
}

}  // namespace clcompare
