#pragma once

#include "clcompare/trace/trace.hpp"
#include "cli/measuring.hpp"

namespace clcompare {

/// What `explain` has to measure.
struct ExplainRequest {
  RunPlan plan;
  std::vector<std::string> device_terms;
  Result recorded;                       ///< that --from names, or an empty one
  const TraceOutcome* traced = nullptr;  ///< if the jobs were captured from a program
};

/// Checks the options, but for those of `plan`. Throws an InputError.
ExplainRequest explain_request_from(const Arguments& arguments, RunPlan plan);

/// Measures the jobs, looks inside their kernels, runs experiments, and writes the reports. Gives
/// the exit code.
int explain_jobs(const Arguments& arguments, const ExplainRequest& request, Workers& workers);

/// Traces the program, and explains the jobs that it captured.
int explain_program(const Arguments& arguments);

}  // namespace clcompare
