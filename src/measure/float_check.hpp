#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "clcompare/measure/difference.hpp"

namespace clcompare {

/// The numbers of an array that are not within the tolerance.
struct WrongNumbers {
  std::int64_t count = 0;
  std::int64_t count_at_nan = 0;   ///< of those where NaN is expected
  std::int64_t first = INT64_MAX;  ///< its place among the array's numbers
  double largest_gap = 0;          ///< of all numbers, wrong or not
  double largest_atol = 0;         ///< that any number of the array could have had

  void add(const WrongNumbers& more) {
    count += more.count;
    count_at_nan += more.count_at_nan;
    first = std::min(first, more.first);
    largest_gap = std::max(largest_gap, more.largest_gap);
  }
};

/// Room for about a hundred roundings in float, and more in double, where it costs nothing.
double default_rtol(Scalar scalar);

/// Judges floating-point numbers where the job gives no atol, so that the scale of each must be
/// found from the expected values. A job's own `rtol` turns off the rules that are stricter than
/// it.
WrongNumbers find_wrong_floats(ElementType type, std::span<const std::byte> got,
                               std::span<const std::byte> expected, std::optional<double> rtol,
                               const History& history);

}  // namespace clcompare
