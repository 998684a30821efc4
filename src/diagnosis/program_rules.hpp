#pragma once

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"

// The causes that a trace shows. Each has a file in program_causes/, and a line in the list.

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

/// A rule sets the code, the seconds, the words and any kernel.
using ProgramRule = std::vector<Finding> (*)(const TracedProgram& program);

std::vector<Finding> failed_call_in(const TracedProgram& program);
std::vector<Finding> repeated_build_in(const TracedProgram& program);
std::vector<Finding> repeated_allocation_in(const TracedProgram& program);
std::vector<Finding> redundant_transfer_in(const TracedProgram& program);
std::vector<Finding> small_transfers_in(const TracedProgram& program);
std::vector<Finding> blocking_waits_in(const TracedProgram& program);
std::vector<Finding> many_launches_in(const TracedProgram& program);
std::vector<Finding> host_bound_in(const TracedProgram& program);
std::vector<Finding> cpu_device_in(const TracedProgram& program);
std::vector<Finding> startup_cost_in(const TracedProgram& program);
std::vector<Finding> transfer_bound_in(const TracedProgram& program);
std::vector<Finding> pageable_memory_in(const TracedProgram& program);
std::vector<Finding> small_work_group_in(const TracedProgram& program);
std::vector<Finding> low_parallelism_in(const TracedProgram& program);

/// What waits cost, which is no more than the time for which the devices ran nothing.
double stalls_s(const Trace& trace);

/// One ranked list: what the trace shows, and what `of_cases` found inside the captured kernels on
/// the devices that the program ran them on, with the seconds that this costs the program.
std::vector<Finding> findings_of_program(const ResultIndex& index,
                                         const std::vector<Finding>& of_cases);

}  // namespace clcompare
