#include "plan/run/bracket.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/plan/sizes.hpp"

namespace clcompare {
namespace {

constexpr double bracket_factor = 1.25;
constexpr double narrowest_gap = 1.1;
constexpr int most_steps = 8;

/// Aiming takes two or three steps where the times are smooth. Where they jump, halving is surer.
constexpr int most_aimed_steps = 4;

/// Far enough from a tie for one side to lead.
constexpr double clear_of_tie = 1.08;

/// How far rounding may move a size.
constexpr double rounding_factor = 1.035;

/// Where the times would be equal, if the speed-up is a power of the size between two points.
double size_of_tie(const Bracket::Point& low, const Bracket::Point& high) {
  const bool crosses = low.speedup > 0.0 && low.speedup <= 1.0 && high.speedup > 1.0;
  const double way_up =
      crosses ? std::log(*low.speedup) / std::log(*low.speedup / *high.speedup) : 0.5;
  return low.size * std::pow(1.0 * high.size / low.size, way_up);
}

/// A round size near `aim`, if one lies between two points.
std::optional<std::int64_t> size_near(double aim, const Bracket::Point& low,
                                      const Bracket::Point& high, const SizeLimits& limits) {
  const auto size = size_between(limits, std::llround(std::floor(aim / rounding_factor)),
                                 std::llround(std::ceil(aim * rounding_factor)));
  return size > low.size && size < high.size ? size : std::nullopt;
}

/// First a size just above the tie, and then the one below it that closes the bracket.
std::optional<std::int64_t> aimed_size(const Bracket& bracket, const SizeLimits& limits) {
  const auto& points = bracket.points;
  const Bracket::Point& top = points.back();
  const Bracket::Point& below_top = points.end()[-2];
  const double above_tie = clear_of_tie * size_of_tie(below_top, top);
  if (top.size > above_tie * rounding_factor * rounding_factor)
    return size_near(above_tie, below_top, top, limits);
  if (!bracket.starts_behind || points[1].size <= narrowest_gap * points[0].size)
    return std::nullopt;
  const double closing = top.size / bracket_factor * rounding_factor;
  return size_near(std::min(closing, points[1].size / clear_of_tie), points[0], points[1], limits);
}

/// The sizes inside the bracket are level, so only its two outer gaps can shrink it.
std::optional<std::int64_t> middle_of_wider_gap(const Bracket& bracket, const SizeLimits& limits) {
  const auto& points = bracket.points;
  const auto width = [&](std::size_t upper) {
    return 1.0 * points[upper].size / points[upper - 1].size;
  };
  const auto top = points.size() - 1;
  const auto upper = bracket.starts_behind && width(1) > width(top) ? 1 : top;
  if (width(upper) <= narrowest_gap) return std::nullopt;
  return size_between(limits, points[upper - 1].size, points[upper].size);
}

}  // namespace

std::optional<std::int64_t> size_to_narrow(const Bracket& bracket, const SizeLimits& limits) {
  const auto& points = bracket.points;
  if (points.size() < 2 || points.back().size <= bracket_factor * points.front().size ||
      bracket.steps_taken >= most_steps)
    return std::nullopt;
  const auto aimed =
      bracket.steps_taken < most_aimed_steps ? aimed_size(bracket, limits) : std::nullopt;
  return aimed ? aimed : middle_of_wider_gap(bracket, limits);
}

}  // namespace clcompare
