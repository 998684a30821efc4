#include "clcompare/analysis/program_times.hpp"

#include <random>

#include <doctest/doctest.h>

namespace clcompare {
namespace {

/// The share of comparisons that end with `faster` or `slower`, where runs scatter by 20%.
double share_of_verdicts(double speedup) {
  constexpr int trials = 400;
  std::mt19937 random;
  std::lognormal_distribution<double> noise(0, 0.2);
  int verdicts = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> a_s;
    std::vector<double> b_s;
    EditVerdict verdict = EditVerdict::inconclusive;
    while (verdict == EditVerdict::inconclusive && std::ssize(a_s) < most_program_rounds) {
      a_s.push_back(speedup * noise(random));
      b_s.push_back(noise(random));
      if (is_round_to_judge(std::ssize(a_s)) || std::ssize(a_s) == most_program_rounds)
        verdict = judge_runs(a_s, b_s).verdict;
    }
    verdicts += verdict == EditVerdict::faster || verdict == EditVerdict::slower ? 1 : 0;
  }
  return 1.0 * verdicts / trials;
}

TEST_CASE("noise seldom passes for a verdict however often it is looked at, and a gain does") {
  CHECK(share_of_verdicts(1) < 0.05);
  CHECK(share_of_verdicts(1.25) > 0.95);
}

}  // namespace
}  // namespace clcompare
