#include "clcompare/trace/trace.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/layer/capture_format.hpp"
#include "trace/capture/capture_folder.hpp"
#include "trace/loader.hpp"
#include "trace/summary.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

std::string ending_of(const ForegroundRun& run) {
  if (run.was_interrupted) return "was interrupted";
  if (run.was_stopped) return "was stopped by --stop-after";
  if (!run.signal.empty()) return "was killed by " + run.signal;
  return run.exit_code == 0 ? "" : fmt::format("failed with exit code {}", run.exit_code);
}

std::string why_no_call(const LoaderSetting& loader, const ForegroundRun& run) {
  if (!loader.has_layers) {
    return "This machine's OpenCL loader takes no layers, which is how clcompare sees calls. "
           "Install ocl-icd 2.3 or later: on Debian and Ubuntu, run `sudo apt install "
           "ocl-icd-libopencl1`.";
  }
  return std::string(
             run.openings_ns.empty()
                 ? "The program may not use OpenCL at all, or only when an option asks for it."
                 : "The list of OpenCL drivers was read, so the program may have found no driver: "
                   "`clcompare devices` lists them.") +
         " It may also bring a loader of its own that takes no layers, link to a driver directly, "
         "or run with a cleared environment, as under sudo or in a container.";
}

void keep_kernels_asked_for(const std::vector<std::string>& asked, TraceOutcome& outcome) {
  auto& kernels = outcome.trace.kernels;
  std::vector<std::string> launched;
  launched.reserve(kernels.size());
  for (const TracedKernel& kernel : kernels) launched.push_back(lower_case(kernel.name));
  for (const std::string& name : asked) {
    if (std::ranges::count(launched, name) > 0 || launched.empty()) continue;
    outcome.warnings.push_back(fmt::format("--kernel: the program launched no kernel \"{}\"{}.",
                                           name, suggestion(name, launched)));
  }
  std::erase_if(kernels, [&](const TracedKernel& kernel) {
    return !asked.empty() && std::ranges::count(asked, lower_case(kernel.name)) == 0;
  });
}

void add_devices(const std::vector<ProcessLog>& logs, std::vector<Device>& devices) {
  for (const ProcessLog& log : logs) {
    for (const Device& device : log.devices) {
      if (std::ranges::count(devices, device.id, &Device::id) == 0) devices.push_back(device);
    }
  }
  std::ranges::sort(devices, {},
                    [](const Device& device) { return std::pair(device.type, device.id); });
}

/// The layer asks a device for little. Its compute units stay, since the program's own settings can
/// change them.
void complete_description(const Discovery& discovery, Device& traced) {
  for (const FoundDevice& found : discovery.devices) {
    if (!is_same_model(found.device, traced)) continue;
    const Device seen = std::exchange(traced, found.device);
    traced.id = seen.id;
    traced.compute_units = seen.compute_units;
    return;
  }
}

}  // namespace

TraceOutcome trace_program(const TraceRequest& request) {
  const TemporaryFolder scratch;
  const fs::path log_folder = fs::absolute(scratch.path() / "logs");
  create_folders(log_folder);
  const LoaderSetting loader = set_up_loader(fs::absolute(scratch.path()));
  ForegroundProgram program{request.words, loader.environment, request.prints_to_standard_error,
                            request.stop_after_s, loader.vendors};
  program.environment[layer::log_folder_variable] = log_folder;
  program.environment[layer::staging_folder_variable] = std::nullopt;
  std::optional<CaptureFolder> captures;
  if (request.capture_folder || request.captures_anyway)
    captures.emplace(request).add_variables(program.environment);

  const ForegroundRun run = run_in_foreground(program);
  turn_interrupts_into_exceptions();
  const auto logs = read_logs(log_folder);
  Timeline timeline;
  Summary summary = summarise(logs, run, request.wants_timeline ? &timeline : nullptr);

  TraceOutcome outcome{.trace = std::move(summary.trace),
                       .was_interrupted = run.was_interrupted,
                       .was_stopped = run.was_stopped,
                       .timeline = timeline.finish()};
  outcome.trace.program = fs::path(request.words.front()).filename();
  outcome.trace.exit_code = run.exit_code;
  outcome.trace.ending = ending_of(run);
  add_devices(logs, outcome.devices);
  keep_kernels_asked_for(request.kernels, outcome);
  const auto warn_if = [&](bool is_so, const std::string& warning) {
    if (is_so) outcome.warnings.push_back(warning);
  };
  warn_if(outcome.trace.calls.empty(), why_no_call(loader, run));
  warn_if(run.left_processes,
          "The program left processes running. What they did after its end is not counted.");
  warn_if(
      std::ranges::any_of(logs, [](const ProcessLog& log) { return log.header.is_full; }),
      "The log of calls reached 1 GiB, or filled the disk. Later calls are in the table of calls, "
      "but their time counts as the program's own code. Trace a shorter run, or use --stop-after.");
  warn_if(timeline.is_cut_short(),
          fmt::format("The timeline holds only the first {} calls and commands.",
                      Timeline::most_slices));
  if (outcome.devices.empty()) return outcome;
  try {
    constexpr double build_timeout_s = 60;
    Workers workers(build_timeout_s);
    const Discovery discovery = workers.discover();
    for (Device& device : outcome.devices) complete_description(discovery, device);
    if (captures) captures->write_jobs(summary.kinds, workers, discovery, outcome);
  } catch (const Interrupted&) {
    outcome.was_interrupted = true;
  }
  return outcome;
}

}  // namespace clcompare
