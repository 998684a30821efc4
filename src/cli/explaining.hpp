#pragma once

#include "cli/measuring.hpp"

namespace clcompare {

/// The result that --from names, or an empty one.
Result recorded_roofs_from(const Arguments& arguments);

/// Measures a plan's cases, looks inside their kernels, and runs experiments. Its arguments must
/// outlive it. `complete` becomes the Measurement's own.
Measurement explanation_of(const Arguments& arguments, const RunPlan& plan, const Result& recorded,
                           const std::function<void(Result&)>& complete = {});

}  // namespace clcompare
