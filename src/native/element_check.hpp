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
  std::int64_t wrong = 0;
  std::int64_t first = count;
#pragma omp parallel for reduction(+ : wrong) reduction(min : first) if (count >= worth_threads)
  for (std::int64_t index = 0; index < count; ++index) {
    const Expected right = expected(index);
    if (std::abs(static_cast<double>(got[index]) - right.value) <= right.bound) continue;
    ++wrong;
    first = std::min(first, index);
  }
  if (wrong == 0) return std::nullopt;
  const Expected right = expected(first);
  const std::string margin = right.bound > 0 ? fmt::format(" within {:.3g}", right.bound) : "";
  return fmt::format("{}[{}] is {}, and should be {}{} (wrong elements: {} of {})", name, first,
                     got[first], static_cast<Element>(right.value), margin, wrong, count);
}

}  // namespace clcompare::native
