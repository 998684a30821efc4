#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/device.hpp"
#include "clcompare/worker/executor.hpp"

namespace clcompare {

/// Which of a variant's candidates a case may use.
enum class Search {
  fastest,      ///< validate and time them all, unless the cache knows the winner
  first_valid,  ///< the cached winner, else the first that passes
  first,        ///< the first that fits the device, right or wrong
};

/// A case to measure.
struct Task {
  std::string variant;
  std::int64_t size = 1;
  Precision precision = Precision::f32;
  Transfer transfer = Transfer::pinned;
  SamplingRule rule;
  Search search = Search::fastest;
  std::optional<Tuning> tuning;  ///< use the candidate of an earlier case, and search no further
  bool kernel_only = false;      ///< leaves out the transfers and the round trip
  bool tries_maps = false;       ///< where maps are free, it times a round trip with them too

  // As in Choice.
  std::map<std::string, std::int64_t> overrides;
  std::vector<std::int64_t> local;
  std::string extra_options;

  std::optional<std::filesystem::path> save_folder;  ///< gains <device id>/<buffer>.npy
};

/// Tasks that are soon to be measured on one device.
struct Intent {
  Job job;
  Task task;
  std::vector<std::int64_t> sizes;  ///< in ascending order
};

class Expectations;
class Tuner;

/// Turns a task into a finished case: checks that it fits, finds what to hold its output against,
/// picks a valid candidate, and times it. It never prints.
class Bench {
 public:
  /// An empty `cache_folder` keeps no tuning between runs.
  Bench(Executor& executor, const std::filesystem::path& cache_folder);
  ~Bench();

  /// Whatever goes wrong on the device is the case's status. On native, the job must have native
  /// code, and the key gets native's variant and the transfer `none`. A fault in the job itself
  /// throws an InputError. Devices that run the same task in a row share its reference.
  Case measure(const Job& job, const Device& device, const Task& task);

  /// Has the built-in programs that these tasks need compiled side by side, which saves time later.
  void build_early(const std::vector<std::pair<Device, Intent>>& intents);

  /// Settles the checks of cases that have just run one task on several devices with no
  /// independent reference: they become `agreed`, or `wrong`.
  void cross_check(const Job& job, const Task& task, const std::vector<Case*>& cases);

  /// Why the user's native function gave no reference for the last task, if it failed.
  const std::optional<Case>& failed_reference() const;

  /// Why outputs could not be written to a task's `save_folder`, once for each device. The cases
  /// were measured all the same.
  std::vector<std::string> unsaved_outputs() const;

  /// Has later cases measured in fresh processes.
  void restart_workers();

  Executor& executor() const { return executor_; }

 private:
  Case run_and_save(const Job& job, const Device& device, const Task& task, Request request);

  Executor& executor_;
  std::unique_ptr<Expectations> expectations_;
  std::unique_ptr<Tuner> tuner_;
  std::map<std::string, std::string> save_errors_;  ///< by device
};

}  // namespace clcompare
