#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/analysis/series.hpp"

namespace clcompare {

/// How a series ends up against its baseline.
enum class Outlook {
  wins,
  always_wins,  ///< from the smallest size on
  level,
  narrow_lead,    ///< ahead at the largest size, by too little to name a crossover
  lone_lead,      ///< well ahead at the largest size, which no smaller one confirms
  not_yet,        ///< behind, but a larger size may do
  falls_back,     ///< ahead at some size, but not at the largest
  stays_behind,   ///< and the gap does not close
  slow_link,      ///< the copies alone outlast the baseline, at any size
  slower_device,  ///< its roof is below what the baseline reaches
  unknown,        ///< nothing to compare
};

/// A series against its baseline, over all sizes. The crossover's reason is a clause: "it is ...".
struct Trend {
  Crossover crossover;
  Outlook outlook = Outlook::unknown;
  std::optional<Comparison> last;  ///< at the largest size that both ran
  std::int64_t last_size = 0;
  bool has_n = true;
  std::size_t sizes = 0;  ///< how many were compared
  /// The size compared before the crossover, if it is so much smaller that the lead may start well
  /// below the crossover.
  std::optional<std::int64_t> gap_from;
};

Trend trend_against_baseline(const ResultIndex& index, const Series& series, Scenario scenario);

/// One for each scenario of each series that has a baseline.
std::vector<Crossover> find_crossovers(const Result& result);

/// How many runs on resident data it takes to come out ahead, copies included. Empty if the kernel
/// is not ahead.
std::optional<std::int64_t> runs_to_repay_copies(const ResultIndex& index, const Case& measured);

/// Medians far apart, with samples that overlap all the same, show a busy machine and no tie.
bool is_too_noisy(const Comparison& comparison);

// For a trend that has a crossover.
std::string describe_start(const Trend& trend);  ///< "from n = 128"
std::string describe_lead(
    const Trend& trend);  ///< "wins from n = 128, and is 20x faster at n = 4096"

/// "2.1x slower", "34x faster", "level" or "too noisy".
std::string describe_ratio(const Comparison& comparison);

}  // namespace clcompare
