#pragma once

#include "clcompare/plan/inspect.hpp"

namespace clcompare {

/// How to look inside the kernels of one task.
struct InspectionSetup {
  CaseKey key;
  std::size_t candidate = 0;
  int lanes = 32;
  std::optional<std::int64_t> passes;  ///< of a loop with `until`, if a run has shown them
  bool wants_faults = true;
  bool expects_fault = false;  ///< a run of it went wrong

  /// How many instructions to simulate for a kernel. 0 leaves it out.
  std::function<std::int64_t(const std::string& kernel)> budget_for;

  /// The device that may run earlier launches, for the data that they leave.
  std::function<std::optional<Device>()> data_device;
  std::function<void(const std::string& kernel)> announce;
};

/// The names of the kernels that an instance launches, in order and once each.
std::vector<std::string> kernels_of(const Instance& instance);

/// One for each kernel, with its text. Throws a NoSimulatorError.
std::vector<Inspection> inspect_kernels(const Job& job, const Task& task,
                                        const InspectionSetup& setup, Workers& workers);

}  // namespace clcompare
