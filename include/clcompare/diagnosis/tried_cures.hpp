#pragma once

#include "clcompare/result/result.hpp"

namespace clcompare {

/// The causes that a kernel's counts show, by the model alone.
std::vector<OpenEnum<FindingCode>> causes_in_counts(const Device& device, const Inspection& kernel);

/// A tried change confirms its finding from this speed-up of the kernel on.
inline constexpr double least_confirming_gain = 1.1;

/// Weighs the findings of a timed case against the changes that were tried for them.
void apply_tried_cures(const Result& result, const Case& measured, std::vector<Finding>& findings);

/// Whether a cure has gained so much that nothing more need be tried for its finding.
inline bool is_convincing(const TriedChange& tried) {
  constexpr double convincing_gain = 1.5;
  return tried.outcome == ChangeOutcome::faster && tried.speedup >= convincing_gain;
}

}  // namespace clcompare
