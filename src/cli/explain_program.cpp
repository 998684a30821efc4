#include <algorithm>
#include <cstdio>

#include "clcompare/plan/devices.hpp"
#include "cli/explaining.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

void require_named_devices(const Arguments& arguments, Workers& workers) {
  if (!arguments.has("device") && !arguments.has("baseline")) return;
  auto terms = device_terms_from(arguments);
  if (const auto baseline = arguments.value("baseline")) terms.push_back(*baseline);
  terms.emplace_back("all");  // A kind of device that is missing is only worth a warning.
  std::vector<std::string> ignored;
  const Discovery discovery = workers.discover();
  try {
    select_devices(discovery.devices, terms, ignored);
  } catch (const NoDeviceError&) {
    std::ranges::for_each(discovery.empty_platforms, print_notice);
    throw;
  }
}

/// The findings are about the devices that the program used. A GPU that it passed over is tried
/// too, since that may be a finding. Any other device is only measured if the user names it.
std::vector<std::string> devices_for_captures(const Arguments& arguments, const Trace& trace,
                                              const Discovery& discovery) {
  auto terms = arguments.has("device") ? device_terms_from(arguments) : std::vector<std::string>();
  const auto type_of = [](const FoundDevice& found) { return found.device.type; };
  const auto gpu = std::ranges::find(discovery.devices, DeviceType::gpu, type_of);
  const bool used_a_gpu = std::ranges::any_of(discovery.devices, [&](const FoundDevice& found) {
    return type_of(found) == DeviceType::gpu &&
           std::ranges::count(trace.devices, found.device.id) > 0;
  });
  if (terms.empty() && gpu != discovery.devices.end() && !used_a_gpu && !trace.steering)
    terms.push_back(gpu->device.id);
  for (const TracedKernel& kernel : trace.kernels) {
    if (!kernel.job.empty()) terms.push_back(kernel.device);
  }
  return terms;
}

/// Shows the trace's answer as soon as there is one, and then the progress of the captures.
TraceOutcome trace_with_first_answer(const Arguments& arguments, const Destinations& destinations,
                                     TraceRequest request, Workers& workers) {
  workers.discover();  // The answer names the devices, and finding them can take a second.
  std::optional<ProgressBar> bar;
  request.before_captures = [&](const TraceOutcome& outcome) {
    if (!destinations.contains("terminal") || outcome.was_interrupted ||
        outcome.trace.kernels.empty())
      return;
    const std::string answer = render_first_answer(
        result_of_trace(ResultKind::explain, arguments, outcome), terminal_style(arguments));
    std::fputs(answer.c_str(), stderr);
  };
  request.progress = [&](const std::string& activity) {
    if (!bar) bar.emplace();
    bar->show(0, activity);
  };
  request.print_notice = [&](const std::string& notice) {
    bar.reset();
    print_notice(notice);
  };
  return trace_program(request, workers);
}

}  // namespace

int explain_program(const Arguments& arguments) {
  refuse_options_of_jobs(arguments);
  // Whatever can be wrong with the options is found before the program runs.
  ExplainRequest request = explain_request_from(arguments, settings_from(arguments));
  Workers workers = workers_from(arguments);
  const Destinations destinations = checked_destinations(arguments, inputs_of(arguments, {}));
  TraceRequest tracing = trace_request_from(arguments, destinations);
  tracing.captures_anyway = true;
  tracing.replays_follow = true;
  require_named_devices(arguments, workers);
  read_steering(arguments, workers, tracing);

  const TraceOutcome outcome = trace_with_first_answer(arguments, destinations, tracing, workers);
  if (outcome.jobs.empty() || outcome.was_interrupted)
    return report_trace(ResultKind::explain, arguments, destinations, outcome);
  std::ranges::for_each(outcome.warnings, print_notice);

  request.plan.whole_suite = false;
  request.plan.kernels.clear();
  for (const JobFile& job : outcome.jobs) request.plan.jobs.push_back(load_job(job.typed));
  for (const TracedKernel& kernel : outcome.trace.kernels) {
    if (!kernel.job.empty())
      request.plan.in_program[kernel.name] = {kernel.device,
                                              kernel.total_s / untraced_s(outcome.trace)};
  }
  request.device_terms = devices_for_captures(arguments, outcome.trace, workers.discover());
  request.traced = &outcome;
  workers.set_timeout(timeout_from(arguments));
  return std::max(explain_jobs(arguments, request, workers), exit_code_of(outcome));
}

}  // namespace clcompare
