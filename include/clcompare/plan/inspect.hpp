#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/plan/run.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// Oclgrind, or our plugin for it, is not installed. The message says how to get it.
struct NoSimulatorError : NoDeviceError {
  using NoDeviceError::NoDeviceError;
};

/// Throws an InputError for a name in `plan.kernels` that no job launches.
void check_kernel_names(const RunPlan& plan);

/// Adds an inspection of each kernel of the plan, weighed for the result's only device, which is
/// never opened. Throws a NoSimulatorError.
void inspect_plan(const RunPlan& plan, Workers& workers, Result& result, const Observer& observer);

/// The counts of all the kernels of a task, with no GPU. Throws a NoSimulatorError.
std::vector<Inspection> inspect_task(const Job& job, const Task& task, Workers& workers);

/// Inspects the kernels of the cases that are worth explaining, counts the work of those whose job
/// does not, and measures the roofs that the counts need. Gives the kernels' text, which the result
/// does not get. Without the simulator it only adds a warning.
std::vector<Inspection> inspect_cases(const RunPlan& plan, Workers& workers, Bench& bench,
                                      Result& result, const Observer& observer);

/// Gives the result the lines of `texts` that its findings name, once those are drawn.
void add_named_lines(const std::vector<Inspection>& texts, Result& result);

}  // namespace clcompare
