#include "cli/tracing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/sizes.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/devices.hpp"
#include "cli/measuring.hpp"

namespace clcompare {
namespace {

double positive_quantity(const Arguments& arguments, const std::string& name, const char* unit) {
  try {
    const double quantity = parse_quantity(arguments.options.at(name), unit);
    if (quantity <= 0 || quantity > 1e15) throw InputError("give a number above 0, and below 1e15");
    return quantity;
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}: {}", name, error.what()));
  }
}

/// The id that a traced device has in the result, to which it is added if it is not there.
std::string adopt_device(Device traced, Result& result) {
  auto& devices = result.devices;
  const auto is_taken = [&] { return std::ranges::count(devices, traced.id, &Device::id) > 0; };
  const auto same = std::ranges::find_if(devices, [&](const Device& device) {
    return is_same_model(device, traced) && device.id == traced.id;
  });
  if (same != devices.end()) return traced.id;
  while (is_taken()) traced.id += "'";  // The program saw other drivers than clcompare does.
  return devices.emplace_back(traced).id;
}

}  // namespace

std::vector<Option> steering_options() {
  return {
      {"on", "DEVICE",
       "make the program use that device, whatever it asks for: gpu, cpu, an id from `devices`, "
       "or part of a name"},
      {"as", "TYPE", "with --on, tell the program that the device is a gpu, cpu or accelerator"}};
}

void read_steering(const Arguments& arguments, Workers& workers, TraceRequest& request) {
  const auto term = arguments.value("on");
  if (const auto type = arguments.value("as")) {
    if (!term) throw InputError("--as needs --on, which names the device");
    for (const auto known : {DeviceType::gpu, DeviceType::cpu, DeviceType::accelerator}) {
      if (lower_case(*type) == name_of(known)) request.told_type = known;
    }
    if (!request.told_type) throw InputError("--as: give gpu, cpu or accelerator");
  }
  if (!term) return;
  if (term->empty() || lower_case(*term) == native_id)
    throw InputError("--on needs an OpenCL device; `clcompare devices` lists them");
  std::vector<std::string> ignored;
  auto ids = select_devices(workers.discover().devices, {*term}, ignored);
  std::erase(ids, native_id);
  if (ids.size() > 1)
    throw InputError(fmt::format("--on: \"{}\" matches {}; name one of them", *term, join(ids)));
  request.device = ids.front();
}

std::vector<Option> tracing_options() {
  std::vector<Option> options{
      {"capture", "DIR",
       "write a job for each costly kernel of the program into DIR, which must be new or empty"},
      {"capture-limit", "SIZE",
       fmt::format("capture no launch whose buffers hold more bytes; by default {}",
                   format_size(default_capture_limit_bytes))},
      {"stop-after", "SECONDS", "end the program after that time, and report what ran"}};
  std::ranges::copy(steering_options(), std::back_inserter(options));
  return options;
}

TraceRequest trace_request_from(const Arguments& arguments, const Destinations& destinations) {
  TraceRequest request{.words = arguments.program,
                       .prints_to_standard_error = std::ranges::any_of(
                           destinations, [](const auto& entry) { return entry.second == "-"; }),
                       .kernels = settings_from(arguments).kernels,
                       .wants_timeline = arguments.has("timeline"),
                       .capture_folder = arguments.value("capture"),
                       .print_notice = print_notice};
  if (request.capture_folder == "") throw InputError("--capture needs the name of a folder");
  if (arguments.has("stop-after"))
    request.stop_after_s = positive_quantity(arguments, "stop-after", "s");
  if (arguments.has("capture-limit"))
    request.capture_limit_bytes = positive_quantity(arguments, "capture-limit", "B");
  return request;
}

void add_trace(const TraceOutcome& outcome, Result& result) {
  Trace& trace = result.trace.emplace(outcome.trace);
  result.jobs = outcome.jobs;
  std::map<std::string, std::string> ids;
  for (const Device& device : outcome.devices) ids[device.id] = adopt_device(device, result);
  for (std::string& id : trace.devices) id = ids.at(id);
  for (TracedKernel& kernel : trace.kernels) kernel.device = ids.at(kernel.device);
  if (trace.steering) trace.steering->device = ids.at(trace.steering->device);
  std::ranges::copy(outcome.warnings, std::back_inserter(result.warnings));
  if (outcome.was_interrupted) result.complete = false;
}

int exit_code_of(const TraceOutcome& outcome) {
  if (outcome.was_interrupted) return 130;
  if (outcome.trace.exit_code != 0 && !outcome.was_stopped) return 1;
  return outcome.trace.calls.empty() ? 3 : 0;
}

Result result_of_trace(ResultKind kind, const Arguments& arguments, const TraceOutcome& outcome) {
  Result result{.kind = kind, .tool = describe_tool(arguments)};
  describe_machine(result);
  result.warnings.clear();  // They are about comparing devices.
  add_trace(outcome, result);
  draw_conclusions(result);
  return result;
}

int report_trace(ResultKind kind, const Arguments& arguments, const Destinations& destinations,
                 const TraceOutcome& outcome) {
  const std::vector<LabelledResult> runs{{"", result_of_trace(kind, arguments, outcome)}};
  deliver(destinations, [&](const std::string& format) {
    return format == "timeline" ? outcome.timeline
                                : render(format, runs, terminal_style(arguments));
  });
  return exit_code_of(outcome);
}

void refuse_options_of_jobs(const Arguments& arguments) {
  for (const std::string name :
       {"size", "variant", "precision", "local", "transfer", "save-outputs"}) {
    if (arguments.has(name)) {
      throw InputError("--" + name +
                       " does not apply to a program; give it to a job that `clcompare trace "
                       "--capture` has written");
    }
  }
  if (!arguments.operands.empty())
    throw InputError("give a program or " + arguments.operands.front() + ", and not both");
}

void require_options_of_program(const Arguments& arguments, std::vector<Option> allowed) {
  refuse_options_of_jobs(arguments);
  for (const char* name : {"json", "markdown", "html"}) allowed.push_back({name});
  for (const auto& [name, value] : arguments.options) {
    if (std::ranges::count(allowed, name, &Option::name) > 0) continue;
    throw InputError("--" + name + " does not apply to a program" +
                     (name == "device" ? " here; choose its device with --on" : ""));
  }
}

}  // namespace clcompare
