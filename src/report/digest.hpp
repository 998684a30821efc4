#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/diagnosis/verdicts.hpp"
#include "clcompare/report/reports.hpp"

// What the Markdown and HTML reports both say, as plain text that each must escape.

namespace clcompare {

std::vector<ResultIndex> index_runs(const std::vector<LabelledResult>& runs);

/// The same work on each machine that ran it.
struct CommonBenchmark {
  struct Entry {
    std::size_t run = 0;
    Benchmark benchmark;
    Verdict verdict;
  };
  std::vector<Entry> entries;        ///< never empty
  std::optional<std::int64_t> size;  ///< at which to set its devices side by side
};
std::vector<CommonBenchmark> benchmarks_across_runs(const std::vector<ResultIndex>& indexes);

/// "2.1x slower" on a round trip, "baseline", or "-".
std::string standing_of(const ResultIndex& index, const Case& measured, Scenario scenario);

/// Neighbouring sizes of a series that have no rank, for one cause.
struct UnrankedSizes {
  CaseKey key;  ///< of the first
  std::string sizes;
  std::string status;
  std::string reason;
  bool is_failure = false;
};

/// Failures first.
std::vector<UnrankedSizes> find_unranked_sizes(const ResultIndex& index);

using Facts = std::vector<std::pair<std::string, std::string>>;
Facts machine_facts(const Result& result);

/// The same names for every device, with "-" for a roof that it lacks.
Facts roof_facts(const Roofs& roofs);

}  // namespace clcompare
