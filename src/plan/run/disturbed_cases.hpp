#pragma once

#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// The cases of one sweep that a busy moment seems to have slowed, and that are worth measuring
/// again: any whose kernel outlasts its whole round trip, and those that decide a verdict and are
/// far slower than the neighbouring sizes suggest.
std::vector<CaseKey> disturbed_cases(const Result& sweep);

}  // namespace clcompare
