#pragma once

#include "report/run.hpp"

namespace clcompare::report {

/// The JSON that the page's charts draw. It holds every figure and judgement, so that they make
/// none. Its `devices` are in the order of the document's.
std::string chart_data(const std::vector<Run>& runs);

}  // namespace clcompare::report
