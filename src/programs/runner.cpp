#include "programs/runner.hpp"

#include <algorithm>
#include <sstream>

#include <unistd.h>

#include "clcompare/layer/steering_format.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_replacement_bytes = 64 * mebi;

ProgramStatus status_of(const TraceOutcome& outcome, const ProgramSide& side) {
  const Trace& trace = outcome.trace;
  if (trace.exit_code != 0 || outcome.was_stopped ||
      std::ranges::any_of(trace.failures, is_lost_command))
    return ProgramStatus::failed;
  // A library may do without a kernel that does not build.
  const auto is_of_replacement = [&](const TracedFailure& failure) {
    return side.replacements.contains(failure.kernel) && !failure.call.starts_with("clGet") &&
           failure.error != "CL_INVALID_KERNEL_NAME";
  };
  if (std::ranges::any_of(trace.failures, is_of_replacement)) return ProgramStatus::failed;
  return trace.kernels.empty() ? ProgramStatus::no_kernel : ProgramStatus::ok;
}

}  // namespace

ProgramRunner::ProgramRunner(const ProgramPlan& plan, Workers& workers)
    : plan_(plan), workers_(workers), input_(scratch_.path()) {
  for (const ProgramSide& side : plan.sides) stage_replacements(side);
}

void ProgramRunner::stage_replacements(const ProgramSide& side) const {
  if (side.replacements.empty() && side.kernel_changes.empty()) return;
  const fs::path folder = scratch_.path() / "replacements";
  fs::remove_all(folder);
  create_folders(folder);
  for (const auto& [kernel, file] : side.replacements)
    write_file_atomically(folder / kernel, read_text_file(file, most_replacement_bytes));
  for (const auto& [kernel, change] : side.kernel_changes) {
    std::ostringstream text;
    text << change;
    write_file_atomically(folder / (kernel + layer::kernel_change_ending), text.str());
  }
}

void ProgramRunner::add_replacements(const ProgramSide& side,
                                     EnvironmentChanges& environment) const {
  if (side.replacements.empty() && side.kernel_changes.empty()) return;
  std::string options;
  for (const auto& [kernel, file] : side.replacements) {
    // No quoting of -I works on every runtime.
    const std::string folder = fs::absolute(file).parent_path();
    if (as_shell_word(folder) == folder && options.find(folder + " ") == std::string::npos)
      options += "-I " + folder + " ";
  }
  environment[layer::replacement_folder_variable] = fs::absolute(scratch_.path() / "replacements");
  environment[layer::replacement_options_variable] = options;
}

ProgramRun ProgramRunner::run(const ProgramSide& side, EnvironmentChanges environment,
                              bool may_be_shown) {
  add_replacements(side, environment);
  const int output = plan_.prints_to_standard_error ? STDERR_FILENO : STDOUT_FILENO;
  RunStreams streams(input_, may_be_shown && !has_shown_ ? output : -1);
  ProgramRun done{trace_program({.words = side.words,
                                 .stop_after_s = plan_.timeout_s,
                                 .kernels = side.kernels,
                                 .capture_folder = side.capture_folder,
                                 .capture_limit_bytes = side.capture_limit_bytes,
                                 .print_notice = plan_.print_notice,
                                 .device = side.device,
                                 .told_type = side.told_type,
                                 .environment = environment,
                                 .streams = streams.descriptors(),
                                 .is_one_of_many = !side.capture_folder,
                                 .captures_other_launches = side.captures_other_launches},
                                workers_)};
  done.printed = streams.finish();
  if (done.printed.was_shown || done.outcome.was_interrupted) show_once(done);
  if (done.outcome.was_interrupted) throw Interrupted();
  if (done.outcome.was_stopped) done.outcome.trace.ending = "was stopped by --timeout";
  done.status = status_of(done.outcome, side);
  return done;
}

ProgramRun ProgramRunner::run_and_save(const ProgramSide& side, EnvironmentChanges environment,
                                       bool may_be_shown) {
  const fs::path folder =
      fs::absolute(scratch_.path() / "readbacks" / std::to_string(++checking_runs_));
  create_folders(folder);
  environment[layer::readback_folder_variable] = folder;
  // The terminal is the program's until its output has been shown.
  if (has_shown_ && plan_.show_progress) plan_.show_progress(0, side.label + ", a checking run");
  ProgramRun done = run(side, std::move(environment), may_be_shown);
  const Trace& trace = done.outcome.trace;
  done.outputs = {read_saved_readbacks(folder), trace.devices.empty() ? "" : trace.devices.front(),
                  trace.threads > 1};
  return done;
}

ProgramRun ProgramRunner::run_for_checking(const ProgramSide& side) {
  return run_and_save(side, {}, /*may_be_shown=*/true);
}

ProgramRun ProgramRunner::run_unfused(const ProgramSide& side) {
  const fs::path no_sources = fs::absolute(scratch_.path() / "none");
  return run_and_save(
      side, {{layer::unfused_variable, "1"}, {layer::replacement_folder_variable, no_sources}},
      /*may_be_shown=*/false);
}

ProgramRun ProgramRunner::run_for_timing(const ProgramSide& side) {
  return run(side, {}, /*may_be_shown=*/false);
}

void ProgramRunner::show_once(ProgramRun& run) {
  if (!has_shown_ || run.printed.was_shown) show(run.printed);
  has_shown_ = true;
}

void ProgramRunner::drop_readbacks() const {
  std::error_code ignored;
  fs::remove_all(scratch_.path() / "readbacks", ignored);
}

}  // namespace clcompare
