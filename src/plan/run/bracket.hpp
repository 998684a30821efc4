#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clcompare/job/job.hpp"

namespace clcompare {

/// The sizes that were measured from a crossover's `behind_at` to its `size`, in ascending order.
struct Bracket {
  struct Point {
    std::int64_t size = 0;
    std::optional<double> speedup;  ///< over the baseline
  };
  std::vector<Point> points;
  bool starts_behind = false;  ///< else no size is known at which the device is behind
  int steps_taken = 0;
};

/// The size to measure next, if the bracket is still too wide and one could narrow it.
std::optional<std::int64_t> size_to_narrow(const Bracket& bracket, const SizeLimits& limits);

}  // namespace clcompare
