#pragma once

#include <vector>

namespace clcompare {

struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;
  double confidence = 0;  ///< the chance that [low, high] holds the true median
};

/// The fewest samples whose range bounds the median at 95%.
inline constexpr int samples_for_95_percent = 6;

/// This and median_interval need at least one value.
double median(std::vector<double> values);

/// The narrowest pair of order statistics that bounds the median at 95%, with no distribution
/// assumed. Too few values give their whole range, and a lower `confidence`.
MedianInterval median_interval(std::vector<double> values);

}  // namespace clcompare
