#pragma once

#include <map>

#include "clcompare/job/instance.hpp"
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

}  // namespace clcompare
