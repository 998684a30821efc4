#include "analysis/diff_noise.hpp"

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {
namespace {

const Timing& timing_of(const Case& measured, Phase phase) {
  return phase == Phase::kernel ? *measured.kernel : *measured.total;
}

double spread(const Timing& timing) {
  if (timing.round_medians_s.size() < 2) return timing.high_s / timing.low_s;
  const auto [least, most] = std::ranges::minmax(timing.round_medians_s);
  return most / least;
}

}  // namespace

NoiseModel::NoiseModel(const std::vector<CasePair>& /*pairs*/) {}

TimeChange NoiseModel::weigh(const CasePair& pair, Phase phase) const {
  const Timing& before = timing_of(*pair.before, phase);
  const Timing& after = timing_of(*pair.after, phase);
  const double floor = runs_on_host(*pair.device) ? 1.4 : 1.04;
  return {phase, before.median_s, after.median_s, std::max({floor, spread(before), spread(after)})};
}

}  // namespace clcompare
