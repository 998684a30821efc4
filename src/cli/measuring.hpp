#pragma once

#include <exception>
#include <functional>

#include "clcompare/plan/devices.hpp"
#include "clcompare/plan/run.hpp"
#include "clcompare/worker/workers.hpp"
#include "cli/command_line.hpp"
#include "cli/outputs.hpp"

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

/// The course of a command that measures. It calls measure, adds to `result`
/// what else it knows, draws the conclusions, and calls report.
class Measurement {
 public:
  using Steps = std::function<void(Bench& bench, const Observer& observer)>;

  /// No report may overwrite a file of `jobs`: that throws an InputError.
  Measurement(ResultKind kind, const Arguments& arguments, const std::vector<Job>& jobs,
              const std::vector<std::string>& warnings = {});

  /// Opens the devices of `device_terms`, and runs the steps, saving the result as it grows. What
  /// ends them early is thrown by report, unless that would have nothing to show.
  void measure(Workers& workers, const std::vector<std::string>& device_terms, const Steps& steps);

  /// Those of this machine, in the user's cache folder.
  KeptRoofs kept_roofs() const;

  /// Writes the reports, and gives the exit code.
  int report() const;

  Result result;

 private:
  const Arguments& arguments_;
  Destinations destinations_;
  std::exception_ptr early_end_;
};

/// Throws a NoDeviceError for a job that none of the result's devices can run.
void require_a_device_for_each_job(const RunPlan& plan, const Result& result);

/// Workers with the settings of --timeout and --parallel-builds.
Workers workers_from(const Arguments& arguments);

}  // namespace clcompare
