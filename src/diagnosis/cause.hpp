#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/series.hpp"
#include "clcompare/diagnosis/experiments.hpp"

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

/// A finding, and how much of the round trip it accounts for. The heaviest is the main cause.
struct Cause {
  FindingCode code;
  double weight_s;
  std::optional<double> gain;
  std::string message;
  std::string evidence;
  std::string advice;
  GainKind gain_kind = GainKind::rerun;
  std::string fault;  ///< if it is a fault of the kernel or its launch, a few words that name it

  // As in Finding. A fault's `seconds` are its weight.
  std::optional<double> seconds;
  std::optional<double> estimated_gain;
  std::string kernel;
  std::string file;
  std::vector<std::int64_t> lines;
};

/// A roof is no fault, so a fault that costs most of the kernel's time comes before it.
inline constexpr double roof_weight = 0.6;

/// The time that a kernel `gain` times as fast would save.
inline double saved_s(const Examined& subject, double gain) {
  return subject.kernel_s * (1 - 1 / gain);
}

/// Every cause that applies, the main one first.
std::vector<Cause> causes_of(const Examined& subject);

}  // namespace clcompare
