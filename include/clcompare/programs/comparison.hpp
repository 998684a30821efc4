#pragma once

#include <map>

#include "clcompare/job/instance.hpp"
#include "clcompare/layer/steering_format.hpp"
#include "clcompare/trace/trace.hpp"

// Runs a whole program on several devices, or several versions of it, and compares them.

namespace clcompare {

/// One way to run the program.
struct ProgramSide {
  std::string label;
  std::vector<std::string> words;
  std::string device;  ///< to steer it to; else its own choice
  std::optional<DeviceType> told_type;
  std::map<std::string, std::filesystem::path> replacements;  ///< sources, by their kernels' names
  std::map<std::string, layer::KernelChange> kernel_changes;

  // As in TraceRequest.
  std::optional<std::filesystem::path> capture_folder;
  std::int64_t capture_limit_bytes = default_capture_limit_bytes;
  std::vector<std::string> kernels;
  bool captures_other_launches = false;
};

struct ProgramPlan {
  std::vector<ProgramSide> sides;
  bool is_of_versions = false;  ///< the first side is then the one that the second must match
  Tolerance tolerance;
  double budget_s = 0;  ///< for the timed runs
  std::optional<double> timeout_s;
  bool prints_to_standard_error = false;
  std::function<void(const std::string&)> print_notice;
  std::function<void(double share_done, const std::string& activity)> show_progress;
};

/// Fills the result's traces, comparisons, devices and warnings. After Ctrl-C it keeps what is
/// known, and marks the result incomplete. Throws an InputError.
void compare_programs(const ProgramPlan& plan, Workers& workers, Result& result);

/// A program as it is, and later with changes that were found from that run. Its runs throw
/// Interrupted.
class BeforeAndAfter {
 public:
  /// Runs the plan's only side, and shows its output.
  BeforeAndAfter(const ProgramPlan& plan, Workers& workers);
  ~BeforeAndAfter();

  const TraceOutcome& before() const;

  /// Runs another side once, and sets the result's traces. They have the times of those two runs,
  /// unless the results differ or a run failed.
  void run_after(const ProgramSide& side, Result& result);

 private:
  struct Runs;
  std::unique_ptr<Runs> runs_;
};

}  // namespace clcompare
