#pragma once

#include <functional>

#include "clcompare/plan/devices.hpp"
#include "clcompare/plan/run.hpp"
#include "clcompare/worker/workers.hpp"
#include "cli/command_line.hpp"

namespace clcompare {

/// The options of `run`, which `explain` shares.
std::vector<Option> measuring_options();

/// One of those, for another command.
Option measuring_option(const std::string& name);

/// --kernel, for the commands that look inside kernels.
Option kernel_option();

/// The files that no report may overwrite: those of the jobs, and that of --from.
std::vector<std::filesystem::path> inputs_of(const Arguments& arguments,
                                             const std::vector<Job>& jobs);

/// One for each job that is not built in.
std::vector<JobFile> job_files_of(const std::vector<Job>& jobs);

/// Checks the options, and gives a plan that has no jobs yet. Throws an InputError.
RunPlan settings_from(const Arguments& arguments);

/// Checks the options and loads the jobs. Throws an InputError.
RunPlan plan_from(const Arguments& arguments);

/// --timeout, or its default.
double timeout_from(const Arguments& arguments);
int parallel_builds_from(const Arguments& arguments);

/// The terms of --device, or "all".
std::vector<std::string> device_terms_from(const Arguments& arguments);

/// Opens the devices of `terms` and --baseline, and prints the warnings. From here on, Ctrl-C
/// throws Interrupted.
void open_devices_and_warn(Workers& workers, const std::vector<std::string>& terms,
                           const Arguments& arguments, Result& result,
                           EmptyPlatforms mention = EmptyPlatforms::if_a_device_is_missing);

/// What a command has to measure.
struct Measurement {
  ResultKind kind = ResultKind::run;
  std::vector<std::string> device_terms;  ///< as open_devices takes them
  std::vector<Job> jobs;                  ///< no report may overwrite a file of theirs
  std::vector<JobFile> job_files;
  std::vector<std::string> warnings;
  std::function<void(Workers&, Bench&, Result&, const Observer&)> run;
  std::function<void(Result&)> complete;  ///< adds what is to be reported however the run ends
  bool is_of_program = false;             ///< its jobs hold a traced program's data
};

/// Measures the cases of a plan.
Measurement measurement_of(const Arguments& arguments, const RunPlan& plan);

/// Opens the devices, measures, saving as it goes, draws the conclusions, and writes the reports.
/// Gives the exit code.
int measure_and_report(const Arguments& arguments, const Measurement& measurement);

}  // namespace clcompare
