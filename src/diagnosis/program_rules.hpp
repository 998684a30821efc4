#pragma once

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/sites.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rule_lists.hpp"

// The causes that a trace shows.

namespace clcompare {

struct TracedProgram {
  const ResultIndex& index;
  const Trace& trace;

  /// Whether a saving is at least `share` of the program's work, and would be felt in its whole
  /// time. Starting and the first builds are no part of the work, since they do not grow with it.
  bool is_worth(double saved_s, double share) const;

  /// The same for what a change to a kernel's launches could save.
  bool is_worth_in_kernels(const TracedKernel& kernel, double saved_s) const;
};

/// What one file of program_causes/ knows.
struct ProgramRule {
  /// Sets the code, the seconds, the words any kernel, and the sites.
  std::vector<Finding> (*conclude)(const TracedProgram& program);
  bool needs_all_commands = false;  ///< see has_all_commands
};

/// What waits cost, which is no more than the time for which the devices ran nothing.
double stalls_s(const Trace& trace);

/// One ranked list: what the trace shows, and what `of_cases` found inside the captured kernels on
/// the devices that the program ran them on, with the seconds that this costs the program.
std::vector<Finding> findings_of_program(const ResultIndex& index,
                                         const std::vector<Finding>& of_cases);

}  // namespace clcompare
