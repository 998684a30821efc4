#pragma once

#include "report/run.hpp"

// What the reports on devices and on versions of a whole program share.

namespace clcompare::report {

/// A part of a program's time.
struct TimeRow {
  std::string label;
  double seconds = 0;
  double TimeSplit::*activity = nullptr;
};

/// They add up to the median run, and each trace gives them in the same order.
std::vector<TimeRow> time_rows(const ProgramTrace& trace);

/// Null if it launched none of that name.
const KernelPhases* kernel_named(const ProgramTrace& trace, const std::string& name);

/// The names of all kernels that have times, the costliest first.
std::vector<std::string> timed_kernel_names(const std::vector<ProgramTrace>& traces);

/// "the GPU", "cpu1" or "the new version"
std::string side_name(const Result& result, const std::string& label);

/// "on the GPU" or "in the new version"
std::string side_place(const Result& result, const std::string& label);

/// A sentence on why it did not run as it should. Empty if it did.
std::string describe_status(const Result& result, const ProgramTrace& trace);

/// Sentences on how its results stand against those that it was checked against.
std::string describe_check(const Result& result, const ProgramTrace& trace);

/// "`hist` of `flatten`"
std::string output_name(const CheckedOutput& output);

}  // namespace clcompare::report
