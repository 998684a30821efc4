#pragma once

#include <vector>

#include "clcompare/plan/run.hpp"

namespace clcompare {

/// One job in one variant, precision and transfer mode, and the sizes that it starts with.
struct PlannedSeries {
  const Job* job = nullptr;
  Task task;  ///< but for its size
  std::vector<std::int64_t> sizes;
  bool is_sweep = false;     ///< refined around its crossovers
  bool is_budgeted = false;  ///< the user did not choose these sizes, so slow ones are skipped
};

/// Throws an InputError for a variant or a size that no job of the plan has.
std::vector<PlannedSeries> plan_series(const RunPlan& plan);

/// Throws an InputError for a variant that no job of the plan has.
void check_variants(const RunPlan& plan);

/// How long to sample each case of a sweep, or a size that stands alone.
SamplingRule sampling_rule(const RunPlan& plan, bool in_sweep);

/// The variants of a job that the plan asks for, as the job spells them.
std::vector<std::string> variants_of(const Job& job, const RunPlan& plan);

}  // namespace clcompare
