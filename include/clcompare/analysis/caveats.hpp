#pragma once

#include <string>
#include <vector>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {

/// What a reader must know before trusting the figures, a sentence each: an incomplete run, a
/// baseline that is weak, missing or not native code, busy cores, outputs that no reference has
/// checked.
std::vector<std::string> caveats(const ResultIndex& index);

/// Those of them that name what a job still guesses.
std::vector<std::string> describe_guesses(const Result& result);

}  // namespace clcompare
