#include "clcompare/core/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace clcompare {
namespace {

/// `value` is in the first of `units`, and each next unit is `step` times as large.
std::string with_unit(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= step - 0.5 && unit + 1 != units.end(); ++unit) value /= step;
  const bool whole_binary = step == kibi && value == std::floor(value);
  return (whole_binary ? fmt::format("{:.0f}", value) : format_number(value)) + " " + *unit;
}

}  // namespace

std::string format_number(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  // The factor counts 9.996, which rounds to 10.0, as having two whole digits.
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005)));
  if (magnitude > 2) {
    const double step = std::pow(10, magnitude - 2);
    value = std::round(value / step) * step;
  }
  return fmt::format("{:.{}f}", value, std::clamp(2 - magnitude, 0, 12));
}

std::string format_seconds(double seconds) {
  return with_unit(seconds * 1e9, 1000, {"ns", "µs", "ms", "s"});
}

std::string format_bytes(double bytes) {
  return with_unit(bytes, kibi, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string format_bandwidth(double bytes_per_s) {
  return with_unit(bytes_per_s, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string format_flop_rate(double flops_per_s) {
  return with_unit(flops_per_s, 1000, {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s"});
}

std::string format_op_rate(double ops_per_s) {
  return with_unit(ops_per_s, 1000, {"op/s", "kop/s", "Mop/s", "Gop/s", "Top/s"});
}

std::string format_size(std::int64_t size) {
  constexpr std::array<std::pair<std::int64_t, const char*>, 6> suffixes{{{gibi, "Gi"},
                                                                          {1'000'000'000, "G"},
                                                                          {mebi, "Mi"},
                                                                          {1'000'000, "M"},
                                                                          {kibi, "Ki"},
                                                                          {1000, "k"}}};
  constexpr std::int64_t smallest_with_suffix = 10'000;
  for (const auto& [factor, suffix] : suffixes) {
    if (size >= smallest_with_suffix && size % factor == 0) {
      return fmt::format("{}{}", size / factor, suffix);
    }
  }
  return std::to_string(size);
}

std::int64_t items_in(const std::vector<std::int64_t>& range) {
  return std::accumulate(range.begin(), range.end(), std::int64_t{1}, std::multiplies<>());
}

std::string format_range(const std::vector<std::int64_t>& range) {
  std::string text;
  for (const auto extent : range) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

}  // namespace clcompare
