#include <algorithm>

#include "clcompare/result/result.hpp"

namespace clcompare {

std::optional<Result> without_captured_values(const Result& result) {
  if (std::ranges::none_of(result.jobs, &JobFile::is_captured)) return std::nullopt;
  const auto has_data = [&](const std::string& workload) {
    return std::ranges::any_of(result.jobs, [&](const JobFile& job) {
      return job.is_captured && job.workload == workload;
    });
  };
  const std::string hidden =
      "The values are those of a captured program, so only the terminal shows them";
  const auto hide_in = [&](Case& measured) {
    if (!has_data(measured.key.workload)) return;
    if (measured.is_mismatch)
      measured.reason = "its output differs from what it should be. " + hidden;
    for (Trial& trial : measured.trials) {
      if (trial.status == Status::wrong) trial.reason = "its output fails the check. " + hidden;
    }
  };
  Result copy = result;
  std::ranges::for_each(copy.cases, hide_in);
  for (Experiment& experiment : copy.experiments) hide_in(experiment.outcome);
  for (EditComparison& one : copy.comparisons) {
    const bool quotes_values =
        one.verdict == EditVerdict::different_output || one.verdict == EditVerdict::not_comparable;
    if (quotes_values && has_data(one.workload)) one.reason = "the outputs differ. " + hidden;
  }
  for (Inspection& inspection : copy.inspections) {
    for (KernelFault& fault : inspection.faults) {
      if (has_data(inspection.key.workload))
        fault.example = "The simulator saw it. " + hidden + ".";
    }
  }
  return copy;
}

}  // namespace clcompare
