#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/series.hpp"
#include "clcompare/diagnosis/experiments.hpp"
#include "diagnosis/rule_lists.hpp"

namespace clcompare {

/// A timed, plausible case under examination.
struct Examined {
  const ResultIndex& index;
  const Series& series;
  const Device& device;
  const Case& measured;
  std::optional<Placement> placement;
  double kernel_s;
  double total_s;
};

Examined examine(const ResultIndex& index, const Series& series, const Case& measured);

/// A roof is no fault, so a fault that costs most of the kernel's time comes before it.
inline constexpr double roof_weight = 0.6;

/// The time that a kernel `gain` times as fast would save.
inline double saved_s(const Examined& subject, double gain) {
  return subject.kernel_s * (1 - 1 / gain);
}

/// Every cause that applies, the main one first. They have no key yet.
std::vector<Finding> causes_of(const Examined& subject);

}  // namespace clcompare
