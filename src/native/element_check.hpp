#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "clcompare/measure/reference.hpp"

namespace clcompare::native {

/// The largest relative error of one correctly rounded operation.
template <typename Real>
inline constexpr double unit_roundoff = std::numeric_limits<Real>::epsilon() / 2;

/// The right value of one element, and how far from it a result may lie.
struct Expected {
  double value = 0;
  double bound = 0;
};

/// Compares each element of the buffer `name` with expected(index), which is called from many
/// threads. A NaN never passes.
template <typename Element, typename Expectation>
Mismatch check_elements(const Arrays& outputs, std::string_view name, const Expectation& expected) {
  constexpr std::int64_t worth_threads = 1 << 15;
  const std::span<const Element> got = outputs.get<const Element>(name);
  const std::int64_t count = std::ssize(got);
  const auto is_right = [got, expected](std::int64_t index) {
    const Expected right = expected(index);
    return std::abs(static_cast<double>(got[index]) - right.value) <= right.bound;
  };
  // A count as wide as the comparison, and a copy of the check in each thread, allow vectors.
  double wrong = 0;
#pragma omp parallel for simd firstprivate(is_right) reduction(+ : wrong) \
    if (parallel : count >= worth_threads)
  for (std::int64_t index = 0; index < count; ++index) wrong += is_right(index) ? 0.0 : 1.0;
  if (wrong == 0) return std::nullopt;
  std::int64_t first = 0;
  while (first + 1 < count && is_right(first)) ++first;
  const Expected right = expected(first);
  const std::string margin = right.bound > 0 ? fmt::format(" within {:.3g}", right.bound) : "";
  return fmt::format("{}[{}] is {}, and should be {}{} (wrong elements: {:.0f} of {})", name, first,
                     got[first], static_cast<Element>(right.value), margin, wrong, count);
}

}  // namespace clcompare::native
