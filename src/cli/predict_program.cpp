#include "cli/predict_program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/predict_program.hpp"
#include "clcompare/plan/inspect.hpp"
#include "clcompare/result/file.hpp"
#include "cli/captured_program.hpp"
#include "cli/measuring.hpp"
#include "cli/progress.hpp"
#include "cli/tracing.hpp"

namespace clcompare {
namespace {

void require_options_of_predicted_program(const Arguments& arguments) {
  std::vector<Option> allowed = predicted_program_options();
  allowed.push_back({"from"});
  require_options_of_program(arguments, allowed);
  if (!arguments.has("from")) {
    throw InputError(
        "to predict a program's time, give --from RESULT.json; `clcompare roofs --json FILE` "
        "records a machine's devices");
  }
}

/// A run that went wrong, or was not seen whole, says nothing of a right one.
std::optional<std::string> why_no_prediction(const Trace& trace) {
  if (!trace.ending.empty()) return "the program " + trace.ending;
  if (std::ranges::any_of(trace.failures, is_lost_command)) return "some of its commands failed";
  if (trace.kernels.empty()) return "the program was not seen to launch a kernel";
  if (!has_all_commands(trace)) return "not all of the program's commands could be seen and timed";
  return std::nullopt;
}

/// Adds a warning for each kernel that it leaves out.
std::map<std::string, CountedLaunch> count_kernels(const CapturedProgram& program,
                                                   const Device& device, Workers& workers,
                                                   std::vector<std::string>& warnings) {
  std::map<std::string, CountedLaunch> counted;
  const ProgressBar bar;
  try {
    for (const ProgramKernel& kernel : program.kernels) {
      bar.show(1.0 * (&kernel - program.kernels.data()) / program.kernels.size(),
               "simulating " + kernel.name);
      const Inspection counts = count_captured_launch(kernel, device, workers);
      if (!counts.faults.empty()) {
        warnings.push_back(fmt::format(
            "The simulator found a fault ({}) in `{}`, so its results may be wrong on a GPU. "
            "`clcompare inspect -- PROGRAM` names the line.",
            name_of(counts.faults.front().kind), kernel.name));
      }
      if (const auto doubt = describe_doubt(counts)) {
        warnings.push_back(*doubt);
        continue;
      }
      counted[kernel.name] = {counts, program.outcome.job_launches_s.at(kernel.name)};
    }
  } catch (const NoSimulatorError& error) {
    warnings.push_back(fmt::format("No kernel was counted, since {}.", error.what()));
  }
  return counted;
}

void add_doubts_about_host(const Trace& trace, std::vector<std::string>& warnings) {
  if (trace.threads > 1) {
    warnings.emplace_back(
        "Several threads or processes called OpenCL. What one computed while another waited in a "
        "call was not counted, so the estimates may be too low.");
  }
  if (trace.steering && trace.steering->read_type && !trace.steering->told_type) {
    warnings.emplace_back(
        "The program asked for the device's type, and may choose other kernels on a GPU. To "
        "predict those, add `--on cpu --as gpu`.");
  }
}

}  // namespace

std::vector<Option> predicted_program_options() {
  std::vector<Option> options = tracing_options();
  std::erase_if(options, [](const Option& option) {
    return option.name == "capture" || option.name == "stop-after";
  });
  options.push_back(measuring_option("timeout"));
  options.push_back({"detail", "", "for a program, show every kernel"});
  return options;
}

int predict_whole_program(const Arguments& arguments) {
  require_options_of_predicted_program(arguments);
  const Destinations destinations = checked_destinations(arguments, inputs_of(arguments, {}));
  const Result recorded = load_result(arguments.options.at("from"));
  const std::vector<Device> devices = devices_to_predict(recorded);
  TraceRequest request = trace_request_from(arguments, destinations);
  request.wants_steps = request.jobs_are_only_simulated = true;
  Workers workers(timeout_from(arguments));
  if (const auto reason = why_no_simulator(workers))
    print_notice("no kernel can be counted, so the estimates may have no high end: " + *reason);
  const CapturedProgram program = capture_every_kernel(arguments, request, workers);
  if (program.outcome.was_interrupted) throw Interrupted();
  if (const auto reason = why_no_prediction(program.outcome.trace)) {
    print_notice("nothing is predicted, since " + *reason);
    return std::max(1, report_trace(ResultKind::trace, arguments, destinations, program.outcome));
  }

  Result result{.kind = ResultKind::predict, .tool = describe_tool(arguments)};
  describe_machine(result);
  result.warnings.clear();  // They are about comparing devices.
  result.devices = devices;
  add_trace(program.outcome, result);
  const ProgramDemand demand{program.outcome.trace, program.outcome.steps,
                             count_kernels(program, devices.front(), workers, result.warnings)};
  add_doubts_about_host(demand.trace, result.warnings);
  for (const Device& device : devices) {
    if (const auto reason = why_unfit(device, demand)) {
      result.warnings.push_back(fmt::format("{} is left out: {}.", device.id, *reason));
    } else {
      result.predictions.push_back(predict_program(recorded, device, demand));
    }
  }
  deliver(destinations, {{"prediction", result}}, terminal_style(arguments));
  return result.predictions.empty() ? 1 : 0;
}

}  // namespace clcompare
