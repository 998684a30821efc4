#pragma once

#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// Of a traced program's whole run. What costs less is no finding.
inline constexpr double least_share_of_program = 0.05;

/// From the cases, the roofs and any experiments. For each case the main cause comes first.
std::vector<Finding> find_causes(const Result& result);

/// Sets the result's crossovers, findings and caveats afresh. A finding whose code only a newer
/// release knows stays as it is.
void draw_conclusions(Result& result);

}  // namespace clcompare
