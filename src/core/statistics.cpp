#include "clcompare/core/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace clcompare {
namespace {

double middle_of_sorted(const std::vector<double>& sorted) {
  return (sorted.at((sorted.size() - 1) / 2) + sorted.at(sorted.size() / 2)) / 2;
}

/// The chance of exactly `heads` heads in `tosses` tosses of a fair coin.
double binomial_half(double tosses, double heads) {
  return std::exp(std::lgamma(tosses + 1) - std::lgamma(heads + 1) -
                  std::lgamma(tosses - heads + 1) - tosses * std::log(2.0));
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return middle_of_sorted(values);
}

MedianInterval median_interval(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t count = values.size();
  // The median lies below values[k] only if at most k samples fell below it.
  std::size_t k = 0;
  double tail = binomial_half(count, 0);
  while (tail + binomial_half(count, k + 1) <= 0.025) tail += binomial_half(count, ++k);
  return {.median = middle_of_sorted(values),
          .low = values[k],
          .high = values[count - 1 - k],
          .confidence = std::max(0.0, 1 - 2 * tail)};
}

}  // namespace clcompare
