#pragma once

#include <string>
#include <vector>

#include "clcompare/report/reports.hpp"

namespace clcompare {

/// The JSON that the page's scripts draw. It holds every figure and judgement, so that they make
/// none. A `device` or `machine` in it is a place in the top-level list of that name.
std::string page_data(const std::vector<LabelledResult>& runs);

}  // namespace clcompare
