#include "measure/lane.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "clcompare/core/statistics.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t sampled_values = 1001;

/// A smaller value that repeats, such as a saturated 1.0, is as likely to be a result.
constexpr double smallest_marker = 999;

/// A marker may have had a little added to it, as in a search for shortest paths.
constexpr double marker_width = 1e-3;

/// No rounding of one value leaves another this many times smaller, even in double precision.
constexpr double unrelated_factor = 1e18;

/// Values that are finite and not zero, from every `stride`th place.
template <typename ValueAt>
std::vector<double> sample_by_stride(std::int64_t size, std::int64_t stride, ValueAt value_at) {
  std::vector<double> values;
  for (std::int64_t i = 0; i < size; i += stride) {
    if (const double value = value_at(i); std::isfinite(value) && value != 0)
      values.push_back(value);
  }
  return values;
}

/// Where such values are rare, it takes a closer look to find enough.
template <typename ValueAt>
std::vector<double> sample_values(std::int64_t size, ValueAt value_at) {
  constexpr std::int64_t enough = 30;
  for (std::int64_t stride = (size / sampled_values) | 1;; stride = (stride / enough) | 1) {
    auto values = sample_by_stride(size, stride, value_at);
    if (std::ssize(values) >= enough || stride == 1) return values;
  }
}

std::vector<double> sorted_magnitudes(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  std::ranges::sort(values);
  return values;
}

double median_magnitude(const std::vector<double>& values) {
  return values.empty() ? 0 : median(sorted_magnitudes(values));
}

struct Band {
  double low;
  double high;
};

/// Huge values that repeat, and those that stand far above all others.
std::vector<Band> find_markers(const std::vector<double>& sorted) {
  const auto least_repeats = std::max<std::ptrdiff_t>(2, std::ssize(sorted) / 50);
  std::vector<Band> markers;
  for (auto first = std::ranges::lower_bound(sorted, smallest_marker); first != sorted.end();) {
    const auto end = std::upper_bound(first, sorted.end(), *first * (1 + marker_width));
    if (first != sorted.begin() && *first > unrelated_factor * *(first - 1)) {
      markers.push_back({*first / std::sqrt(unrelated_factor), HUGE_VAL});
    } else if (end - first >= least_repeats) {
      markers.push_back({*first * (1 - marker_width), *first * (1 + marker_width)});
    }
    first = end;
  }
  return markers;
}

std::vector<double> magnitudes_outside(const std::vector<Band>& bands, const Lane& lane) {
  return sorted_magnitudes(sample_values(lane.size(), [&](std::int64_t i) {
    const double size = std::abs(lane[i]);
    const auto holds_it = [&](const Band& band) { return size >= band.low && size <= band.high; };
    return std::ranges::any_of(bands, holds_it) ? 0 : size;
  }));
}

/// Terms of the size S cancel to below S/100 about once in a hundred times. So each of the smaller
/// values, over the share that lies below it, tells how large their terms can have been.
double size_of_smallest_terms(const std::vector<double>& sorted) {
  constexpr double margin = 4;
  const double count = sorted.size();
  double size = HUGE_VAL;
  for (std::size_t rank = sorted.size() / 200; rank < sorted.size(); ++rank)
    size = std::min(size, margin * sorted[rank] * count / (rank + 1));
  return size;
}

bool are_whole_numbers(Scalar scalar, std::vector<double> sorted) {
  constexpr double most_chance = 1e-6;
  const double epsilon = epsilon_of(scalar);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  double chance = 1;
  bool has_odd = false;  // Large terms that cancel leave whole numbers too, but even ones.
  for (const double size : sorted) {
    if (size != std::floor(size) || size * epsilon > 2) return false;
    chance *= std::min(1.0, size * epsilon);
    has_odd |= std::fmod(size, 2) == 1;
  }
  return has_odd && chance < most_chance;
}

/// The bits of an integer up to 75 million make a float of under 3e-36. Results can be as small,
/// but then others lead down to them.
double limit_of_bits(Scalar scalar, const std::vector<double>& values) {
  if (scalar == Scalar::f16) return 0;
  const double limit = (scalar == Scalar::f32 ? FLT_MIN : DBL_MIN) * 0x1p8;
  const auto is_bits = [&](double value) { return value > 0 && value < limit; };
  const auto leads_down = [&](double value) {
    return !is_bits(value) && std::abs(value) < limit * unrelated_factor;
  };
  const bool are_common = 50 * std::ranges::count_if(values, is_bits) >= std::ssize(values);
  return are_common && std::ranges::none_of(values, leads_down) ? limit : 0;
}

/// How far most values of the largest lane lie above most of the smallest.
double spread_of_lanes(ElementType type, std::span<const std::byte> array, std::int64_t period) {
  constexpr std::int64_t probes = 63;
  double smallest = HUGE_VAL;
  double largest = 0;
  for (Lane lane{type.scalar, array, 0, period}; lane.first < period; ++lane.first) {
    const auto sizes = sorted_magnitudes(sample_by_stride(lane.size(), (lane.size() / probes) | 1,
                                                          [&](std::int64_t i) { return lane[i]; }));
    if (sizes.empty() || lane.is_padding(type)) continue;
    smallest = std::min(smallest, sizes[sizes.size() * 7 / 8]);
    largest = std::max(largest, sizes[sizes.size() / 8]);
  }
  return std::max(1.0, largest / smallest);
}

}  // namespace

double epsilon_of(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-10;
  return scalar == Scalar::f32 ? FLT_EPSILON : DBL_EPSILON;
}

double underflow_of(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-14;
  return scalar == Scalar::f32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
}

LaneScale scale_of(const Lane& lane, const Lane& before) {
  const auto values = sample_values(lane.size(), [&](std::int64_t i) { return lane[i]; });
  if (values.empty()) return {};
  const auto all = sorted_magnitudes(values);
  const auto markers = find_markers(all);
  const auto results = markers.empty() ? all : magnitudes_outside(markers, lane);
  const auto written = before.array.empty() ? values : sample_values(lane.size(), [&](auto i) {
    return lane[i] == before[i] ? 0 : lane[i];
  });
  const auto written_sizes = sorted_magnitudes(written);
  const auto [lowest, highest] = std::ranges::minmax(values);

  LaneScale scale{.median = median(all), .has_one_sign = lowest > 0 || highest < 0};
  scale.of_results = std::min(scale.median, median_magnitude(results));
  scale.of_smallest = std::min(
      {scale.of_results, size_of_smallest_terms(results), size_of_smallest_terms(written_sizes)});
  scale.holds_whole_numbers =
      are_whole_numbers(lane.scalar, written_sizes) || are_whole_numbers(lane.scalar, results);
  scale.bits_below = limit_of_bits(lane.scalar, written.empty() ? values : written);
  return scale;
}

double typical_change(const Lane& before, const Lane& after) {
  return median_magnitude(
      sample_values(after.size(), [&](std::int64_t i) { return after[i] - before[i]; }));
}

std::int64_t count_lanes(ElementType type, std::span<const std::byte> array) {
  constexpr double telling_spread = 10;
  constexpr std::int64_t fewest_records = 32;
  const std::int64_t own = stored_lanes(type);
  const std::int64_t numbers = Lane{type.scalar, array}.size();
  std::int64_t lanes = own;
  double spread = spread_of_lanes(type, array, own);
  for (std::int64_t period = 2 * own;
       period <= std::max<std::int64_t>(16, 4 * own) && period * fewest_records <= numbers;
       period += own) {
    const double wider = spread_of_lanes(type, array, period);
    if (wider <= telling_spread * spread) continue;
    lanes = period;
    spread = wider;
  }
  return lanes;
}

}  // namespace clcompare
