#pragma once

#include <functional>

#include "plan/run/series.hpp"

namespace clcompare {

/// Measures a series at its sizes on every device, then narrows each crossover.
/// The observer's progress runs from 0 to 1 over this series.
void measure_series(const RunPlan& plan, const PlannedSeries& series, Bench& bench, Result& result,
                    const Observer& observer);

/// If the user's native function failed as the last task's reference, adds that as a case, once.
void add_failed_reference(const Bench& bench, Result& result);

}  // namespace clcompare
