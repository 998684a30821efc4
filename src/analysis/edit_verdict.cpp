#include "clcompare/analysis/edit_verdict.hpp"

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {
namespace {

/// Too few pairs give no interval, only their lowest and highest ratio. Those still settle a change
/// that is far larger than both their own scatter and what a busy machine does to one run.
EditVerdict judge_few_pairs(const MedianInterval& speedup) {
  constexpr double confidence_of_three_pairs = 0.749;
  const double scatter = speedup.high / speedup.low;
  const double margin =
      std::max(speedup.confidence >= confidence_of_three_pairs ? 1.5 : 3.0, scatter * scatter);
  if (speedup.low > margin) return EditVerdict::faster;
  return speedup.high < 1 / margin ? EditVerdict::slower : EditVerdict::inconclusive;
}

}  // namespace

double smallest_edit_effect(const Device& device) { return runs_on_host(device) ? 0.02 : 0.01; }

EditVerdict judge_edit(const Device& device, const MedianInterval& speedup) {
  if (speedup.confidence < 0.95) return judge_few_pairs(speedup);
  const double effect = smallest_edit_effect(device);
  if (speedup.low > 1 + effect) return EditVerdict::faster;
  if (speedup.high < 1 / (1 + effect)) return EditVerdict::slower;
  // Twice as wide, so that a tight interval has a verdict wherever it lies.
  const double band = 1 + 2 * effect;
  return speedup.low >= 1 / band && speedup.high <= band ? EditVerdict::same
                                                         : EditVerdict::inconclusive;
}

}  // namespace clcompare
