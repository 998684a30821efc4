#include "clcompare/analysis/program_times.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/edit_verdict.hpp"

namespace clcompare {
namespace {

/// At 99% where there are enough values, so that all the looks together err under once in 20.
MedianInterval strict_interval(std::vector<double> values) {
  constexpr double most_tail = 0.005;
  MedianInterval interval = median_interval(values);
  std::ranges::sort(values);
  const std::size_t count = values.size();
  double chance = std::ldexp(1, -static_cast<int>(count));  // that `place` values lie below
  double tail = chance;
  std::size_t place = 0;
  while (tail + (chance *= 1.0 * (count - place) / (place + 1)) <= most_tail) {
    tail += chance;
    ++place;
  }
  return {interval.median, values[place], values[count - 1 - place], 1 - 2 * tail};
}

}  // namespace

JudgedRuns judge_runs(const std::vector<double>& a_s, const std::vector<double>& b_s) {
  std::vector<double> ratios(std::min(a_s.size(), b_s.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] = a_s[i] / b_s[i];
  const MedianInterval speedup = strict_interval(ratios);
  // Whatever its device, a whole program runs on the host too.
  return {judge_edit({.type = DeviceType::native}, speedup), speedup, std::ssize(ratios)};
}

bool is_round_to_judge(std::int64_t rounds) {
  return std::ranges::count(std::array{3, 8, 15, 30, 60}, rounds) > 0;
}

}  // namespace clcompare
