#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/sizes.hpp"
#include "clcompare/plan/bench.hpp"
#include "clcompare/plan/kept_roofs.hpp"
#include "clcompare/result/result.hpp"

namespace clcompare {

/// What a trace has shown of the kernel that a job was captured from.
struct KernelInProgram {
  std::string device;
  double share = 0;  ///< of the program's time
};

/// What the user asked to have measured.
struct RunPlan {
  std::vector<Job> jobs;
  bool whole_suite = false;           ///< no workload was named
  std::optional<SizeRequest> sizes;   ///< else each job's own
  std::vector<std::string> variants;  ///< else the job's default
  std::vector<Precision> precisions;  ///< else each job's own
  std::vector<Transfer> transfers{Transfer::pinned};
  bool tries_maps = false;  ///< as in Task, where no transfer was asked for
  std::vector<std::int64_t> local;
  std::vector<std::string> kernels;  ///< those to look inside; else all
  bool quick = false;
  bool roofs = true;
  bool tune = true;
  std::optional<int> rounds;
  std::optional<std::filesystem::path> save_folder;

  KeptRoofs kept_roofs;       ///< gains the roofs that are measured
  bool reuses_roofs = false;  ///< and is asked for them first

  /// By the names of the jobs, if they are to explain a program.
  std::map<std::string, KernelInProgram> in_program;
};

/// Whether a gain on a case could become a finding: in a program, only on the kernel's own device,
/// and if the kernel takes enough of the time.
bool is_worth_speeding_up(const RunPlan& plan, const CaseKey& key);

struct Observer {
  std::function<void(double share_done, const std::string& activity)> progress;
  std::function<void()> changed;  ///< the result holds more than before
};

/// For a stage that takes the progress of `whole` from one share to another.
Observer within_stage(const Observer& whole, double from, double to);

/// Throws an InputError for a size, a variant or a job that cannot be run, before any measuring.
void check_plan(const RunPlan& plan);

/// A sentence for each job that runs at its own size, and not at those that were asked for.
std::vector<std::string> notes_on_sizes(const RunPlan& plan);

/// Measures on result.devices, adding the roofs that they lack and cases to `result` as they
/// finish, so that it stays valid if this throws Interrupted.
void run_plan(const RunPlan& plan, Bench& bench, Result& result, const Observer& observer);

/// The task that measures a finished case again, with the same candidate.
Task task_to_repeat(const RunPlan& plan, const Case& measured);

}  // namespace clcompare
