#include "clcompare/trace/trace.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/layer/capture_format.hpp"
#include "trace/capture/capture_folder.hpp"
#include "trace/devices.hpp"
#include "trace/loader.hpp"
#include "trace/steering.hpp"
#include "trace/summary.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

std::string ending_of(const ForegroundRun& run) {
  const std::string killing = run.was_killed ? ", and then killed by clcompare," : "";
  if (run.was_interrupted) return "was interrupted" + killing;
  if (run.was_stopped) return "was stopped by --stop-after" + killing;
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

/// Each is a reason why the program may have used OpenCL unseen.
std::vector<std::string> blind_spots(const std::vector<ProcessLog>& logs, const Summary& summary,
                                     const Watched& watched) {
  std::vector<std::string> spots;
  const auto in_any_log = [&](bool layer::Header::*flag) {
    return std::ranges::any_of(logs, [&](const ProcessLog& log) { return log.header.*flag; });
  };
  if (in_any_log(&layer::Header::is_full)) {
    spots.emplace_back(
        "The log of calls reached 1 GiB, or its share of the room in TMPDIR. Later calls are only "
        "in the table of calls. Trace a shorter run, or use --stop-after.");
  }
  if (in_any_log(&layer::Header::misses_calls))
    spots.emplace_back("A process used more loaders or extensions than clcompare can follow.");
  for (const std::string& name : summary.unknown_commands)
    spots.push_back(name + " gave a device work that clcompare cannot time.");
  if (!std::ranges::all_of(watched.loaders, takes_layers)) {
    spots.emplace_back(
        "A process brought an OpenCL loader of its own that takes no layers, so calls through that "
        "were not seen. Put its folder into LD_LIBRARY_PATH, and clcompare will replace it.");
  }
  if (watched.has_cleared_environment) {
    spots.emplace_back(
        "A process loaded OpenCL with a cleared environment, so its calls were not seen. Run "
        "clcompare inside the script that clears it.");
  }
  return spots;
}

/// Empty if the program saw no device, and after Ctrl-C.
std::optional<Discovery> discover_for(const std::vector<ProcessLog>& logs, Workers& workers,
                                      bool& was_interrupted) {
  constexpr double build_timeout_s = 300;
  if (std::ranges::all_of(logs, [](const ProcessLog& log) { return log.devices.empty(); }))
    return std::nullopt;
  try {
    workers.reset(build_timeout_s);
    const Discovery discovery = workers.discover();
    return register_programs_drivers(logs, discovery) ? workers.discover_again() : discovery;
  } catch (const Interrupted&) {
    was_interrupted = true;
    return std::nullopt;
  }
}

void make_jobs(const TraceRequest& request, CaptureFolder& captures, const Summary& summary,
               Workers& workers, TraceOutcome& outcome) {
  if (request.before_captures) request.before_captures(outcome);
  try {
    captures.write_jobs(summary.kinds, workers, workers.discover(), outcome);
  } catch (const Interrupted&) {
    outcome.was_interrupted = true;
  }
  // On a CPU, a kernel that has read poison may have written anywhere in its worker.
  const bool ran_on_cpu = std::ranges::any_of(outcome.devices, [&](const Device& device) {
    return device.type == DeviceType::cpu &&
           std::ranges::count(outcome.trace.devices, device.id) > 0;
  });
  if (ran_on_cpu || !request.replays_follow) workers.restart();
}

}  // namespace

TraceOutcome trace_program(const TraceRequest& request, Workers& workers) {
  const TemporaryFolder scratch;
  const fs::path log_folder = fs::absolute(scratch.path() / "logs");
  create_folders(log_folder);
  LoaderSetting loader =
      set_up_loader(request.words, fs::absolute(scratch.path()), request.device.empty());
  if (!request.device.empty())
    steer(request, workers.discover(), fs::absolute(scratch.path()), loader);
  ForegroundProgram program{request.words, loader.environment, request.prints_to_standard_error,
                            request.stop_after_s, loader.vendors};
  program.tell = request.print_notice;
  program.environment[layer::log_folder_variable] = log_folder;
  program.environment[layer::staging_folder_variable] = std::nullopt;
  program.environment.insert(request.environment.begin(), request.environment.end());
  if (request.is_one_of_many || request.counts_exactly || request.wants_steps)
    program.environment[layer::no_hashes_variable] = "1";
  if (request.counts_exactly) program.environment[layer::every_site_variable] = "1";
  program.streams = request.streams;
  std::optional<CaptureFolder> captures;
  if (request.capture_folder || request.captures_anyway) {
    captures.emplace(request, scratch.path()).add_variables(program.environment);
    program.while_running = [&] { captures->give_way_on_disk(); };
  }

  ProcessWatch watch;
  const ForegroundRun run = run_in_foreground(program);
  const Watched watched = watch.finish(run.start_ns);
  turn_interrupts_into_exceptions();
  auto logs = read_logs(log_folder);
  for (ProcessLog& log : logs) log.counts_exactly = request.counts_exactly;
  bool was_interrupted = run.was_interrupted;
  const auto discovery = discover_for(logs, workers, was_interrupted);
  std::vector<Device> devices = identify_devices(logs, discovery.value_or(Discovery()));
  Timeline timeline;
  StepRecorder steps;
  Summary summary =
      summarise(logs, run, watched.samples, request.wants_timeline ? &timeline : nullptr,
                request.wants_steps ? &steps : nullptr);

  TraceOutcome outcome{.trace = std::move(summary.trace),
                       .devices = std::move(devices),
                       .warnings = blind_spots(logs, summary, watched),
                       .was_interrupted = was_interrupted,
                       .was_stopped = run.was_stopped,
                       .timeline = timeline.finish()};
  outcome.steps = steps.finish(outcome.trace);
  outcome.trace.program = fs::path(request.words.front()).filename();
  outcome.trace.exit_code = run.exit_code;
  outcome.trace.ending = ending_of(run);
  outcome.trace.is_partial = !outcome.warnings.empty();
  if (!request.device.empty()) note_steering(logs, request, workers.discover(), outcome);
  outcome.kernel_phases = std::move(summary.kernel_phases);
  keep_kernels_asked_for(request.kernels, outcome);
  const auto warn_if = [&](bool is_so, const std::string& warning) {
    if (is_so) outcome.warnings.push_back(warning);
  };
  warn_if(outcome.trace.calls.empty() && !outcome.trace.is_partial, why_no_call(loader, run));
  warn_if(!outcome.trace.calls.empty() && !can_read_debug_info(),
          "libdw is missing, so findings name no lines of C or C++. Install elfutils' libdw: on "
          "Debian 12, run `sudo apt install libdw1`.");
  warn_if(run.left_processes,
          "The program left processes running. What they did after its end is not counted.");
  warn_if(timeline.is_cut_short(),
          fmt::format("The timeline holds only the first {} calls and commands.",
                      Timeline::most_slices));
  if (captures && discovery) make_jobs(request, *captures, summary, workers, outcome);
  return outcome;
}

}  // namespace clcompare
