#pragma once

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/result/json.hpp"

namespace clcompare {

/// What page/trace.js draws.
Json trace_data(const ResultIndex& index);

}  // namespace clcompare
