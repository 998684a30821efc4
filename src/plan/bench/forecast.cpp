#include "plan/bench/forecast.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {

double grown_s(double smallest_s, double last_s, double growth) {
  constexpr double slowest_launch_s = 3e-3;
  const double fixed_s = std::min({smallest_s, last_s, slowest_launch_s});
  return fixed_s + (last_s - fixed_s) * growth;
}

double expected_growth(const std::vector<const Case*>& timed, const Prospect& next) {
  const auto& last = *timed.back();
  const double size_ratio = static_cast<double>(next.size) / last.key.size;
  const auto ratio = [](std::optional<double> after, std::optional<double> before) {
    return after && before > 0 ? *after / *before : 0;
  };
  const double by_work = std::max(ratio(next.flops, last.flops), ratio(next.bytes, last.bytes));
  if (by_work > 0) return by_work;
  if (timed.size() < 2) return size_ratio;
  const auto& before = *timed[timed.size() - 2];
  const double exponent = std::log(last.total->median_s / before.total->median_s) /
                          std::log(static_cast<double>(last.key.size) / before.key.size);
  return std::pow(size_ratio, std::max(1.0, exponent));
}

std::optional<std::string> too_slow(const std::vector<const Case*>& smaller, const Prospect& next,
                                    double limit_s) {
  std::vector<const Case*> timed;
  for (const auto* earlier : smaller) {
    if (earlier->status == Status::timed_out || earlier->status == Status::build_failed) {
      return fmt::format("not tried after {} at n = {}", name_of(earlier->status),
                         format_size(earlier->key.size));
    }
    if (earlier->status == Status::ok) timed.push_back(earlier);
  }
  if (timed.empty()) return std::nullopt;
  // Copies grow with the data, which can be far slower than the arithmetic grows.
  const auto& first = *timed.front();
  const auto& last = *timed.back();
  const double growth = expected_growth(timed, next);
  const double copies_growth = next.bytes && last.bytes > 0 ? *next.bytes / *last.bytes : growth;
  const double expected_s = grown_s(first.kernel->median_s, last.kernel->median_s, growth) +
                            grown_s(copies_s(first), copies_s(last), copies_growth);
  if (expected_s <= limit_s) return std::nullopt;
  return fmt::format("one run would take about {}, over the budget of {}; --size {} runs it anyway",
                     format_seconds(expected_s), format_seconds(limit_s), format_size(next.size));
}

}  // namespace clcompare
