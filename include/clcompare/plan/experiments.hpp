#pragma once

#include "clcompare/plan/run.hpp"

namespace clcompare {

/// Measures the cases that are worth explaining again, each time with one thing changed, and adds
/// the outcomes to result.experiments as they finish. A case's symptoms choose its experiments.
void run_experiments(const RunPlan& plan, Bench& bench, Result& result, const Observer& observer);

}  // namespace clcompare
