#pragma once

#include "clcompare/core/statistics.hpp"
#include "clcompare/result/result.hpp"

namespace clcompare {

/// How B does against A, from the rounds in which both ran.
struct JudgedRuns {
  EditVerdict verdict = EditVerdict::inconclusive;
  MedianInterval speedup;
  std::int64_t pairs = 0;
};

/// Both need a sample.
JudgedRuns judge_runs(const std::vector<double>& a_s, const std::vector<double>& b_s);

/// Whether a comparison may end after so many rounds, if its verdict is clear. Each such look is a
/// chance for noise to pass for a verdict, so there are few.
bool is_round_to_judge(std::int64_t rounds);

inline constexpr std::int64_t most_program_rounds = 120;

}  // namespace clcompare
