#pragma once

#include <functional>

#include "plan/series.hpp"

namespace clcompare {

/// Measures a series at its sizes on every device, then narrows each crossover.
/// The observer's progress runs from 0 to 1 over this series.
void measure_series(const RunPlan& plan, const PlannedSeries& series, Bench& bench, Result& result,
                    const Observer& observer);

}  // namespace clcompare
