#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "clcompare/core/statistics.hpp"
#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/measure_case.hpp"

namespace clcompare {

// Two versions of a kernel, run in turns. Whatever drifts, a clock or another program's load, then
// meets both alike.

struct PairRule {
  double tightness = 0.005;  ///< done once the speed-up is known to within this share
  double least_s = 0.15;     ///< but no sooner, so that no one moment decides
  double budget_s = 2;       ///< done here, once it has enough pairs for an interval
  double ceiling_s = 20;     ///< and here with however few

  /// If it is not 0, only whether B gains this much is asked. A few pairs often settle that.
  double wanted_gain = 0;
};

/// The same place in both holds one pair of turns.
struct PairedTimes {
  std::vector<double> a_s;
  std::vector<double> b_s;
  std::optional<double> wait_s;  ///< the median of the long waits, if those pairs had to count
};

/// Tells whether other work holds the device. Its waits would add the same to a fast kernel as to a
/// slow one, which no pairing undoes.
struct WaitProbe {
  std::function<double()> wait_s;  ///< of one more run; empty for no probe
  double usual_s = 0;
};

/// Of B over A, from each pair's own ratio.
MedianInterval speedup_of(const PairedTimes& times);

/// Calls both functions, which each give a time, in pairs until the rule stops it. A coin decides
/// which goes first. Pairs next to an unusual wait count only if there are too few others.
PairedTimes sample_pairs(const PairRule& rule, const std::function<double()>& turn_of_a,
                         const std::function<double()>& turn_of_b, const WaitProbe& probe = {});

/// The same for two subjects' kernels, on resident data.
PairedTimes time_in_pairs(const Subject& a, const Subject& b, const PairRule& rule);

/// How the outputs of B's last run differ from A's, by A's tolerance.
BufferDifference output_difference(const Subject& a, const Subject& b);

/// Runs a subject again for about a second, and says how an output differs from that of its last
/// run before, as soon as one does.
Mismatch variation_between_runs(const Subject& subject);

}  // namespace clcompare
