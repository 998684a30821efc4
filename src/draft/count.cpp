#include "draft/count.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t largest_denominator = 1 << 16;

std::optional<std::int64_t> denominator_of(double factor) {
  for (std::int64_t denominator = 1; denominator <= largest_denominator; ++denominator) {
    const double numerator = factor * static_cast<double>(denominator);
    if (std::abs(numerator - std::round(numerator)) < 1e-7 && (factor == 0 || numerator > 0.5))
      return denominator;
  }
  return std::nullopt;
}

/// By Newton's divided differences.
Count polynomial_through(const Measured& measured) {
  std::vector<double> sizes;
  std::vector<double> differences;
  for (const auto& [n, elements] : measured) {
    sizes.push_back(static_cast<double>(n));
    differences.push_back(static_cast<double>(elements));
  }
  for (std::size_t order = 1; order < sizes.size(); ++order) {
    for (std::size_t i = sizes.size() - 1; i >= order; --i)
      differences[i] = (differences[i] - differences[i - 1]) / (sizes[i] - sizes[i - order]);
  }
  Count count;
  for (std::size_t i = sizes.size(); i-- > 0;) {
    for (std::size_t power = count.factors.size(); power-- > 0;) {
      count.factors.at(power) = (power > 0 ? count.factors.at(power - 1) : differences[i]) -
                                sizes[i] * count.factors.at(power);
    }
  }
  return count;
}

/// What a kernel leaves out at the end, as a stencil does its border, belongs to the buffer too.
std::optional<Count> exact_count(const Measured& measured) {
  Count count = polynomial_through(measured);
  // Any four points lie on a cubic, so only a whole factor tells that it is one.
  if (count.factors[3] != std::round(count.factors[3])) return std::nullopt;
  bool falls_short = false;
  for (std::size_t power = count.factors.size(); power-- > 0;) {
    double& factor = count.factors.at(power);
    falls_short = falls_short || factor < -1e-9;
    if (falls_short || std::abs(factor) < 1e-9) factor = 0;
    if (!denominator_of(factor)) return std::nullopt;
  }
  const auto is_covered = [&](const auto& point) {
    return value_at(count, point.first) >= point.second;
  };
  return std::ranges::all_of(measured, is_covered) ? std::optional(count) : std::nullopt;
}

}  // namespace

Count power_of_n(int power, double factor) {
  Count count;
  count.factors.at(power) = factor;
  return count;
}

Count cover_with_power(const Measured& measured, int power) {
  double factor = 1.0 / largest_denominator;
  for (const auto& [n, elements] : measured)
    factor = std::max(factor, static_cast<double>(elements) / std::pow(n, power));
  return power_of_n(
      power, power > 0 && factor > 1 ? std::ceil(factor) : std::exp2(std::ceil(std::log2(factor))));
}

Count fit_count(const Measured& measured) {
  Measured touched = measured;
  std::erase_if(touched, [](const auto& point) { return point.second == 0; });
  if (touched.empty()) return power_of_n(0);
  if (touched.size() == Count().factors.size()) {
    if (const auto count = exact_count(touched)) return *count;
  }
  if (touched.size() < 3) return cover_with_power(touched, 1);
  const auto& [first_n, first] = *touched.begin();
  const auto& [last_n, last] = *touched.rbegin();
  const double growth =
      std::log((static_cast<double>(last) + 1) / (static_cast<double>(first) + 1)) /
      std::log(static_cast<double>(last_n + 1) / static_cast<double>(first_n));
  return cover_with_power(measured,
                          static_cast<int>(std::clamp(std::ceil(growth - 0.25), 0.0, 3.0)));
}

int power_of(const Count& count) {
  int power = 3;
  while (power > 0 && count.factors.at(power) == 0) --power;
  return power;
}

double value_at(const Count& count, std::int64_t n) {
  double sum = 0;
  for (std::size_t power = 0; power < count.factors.size(); ++power)
    sum += std::ceil(count.factors.at(power) * std::pow(n, power) - 1e-6);
  return sum;
}

std::string expression_of(const Count& count, const std::map<std::int64_t, std::string>& names) {
  std::vector<std::string> terms;
  for (std::size_t power = count.factors.size(); power-- > 0;) {
    const double factor = count.factors.at(power);
    if (factor == 0) continue;
    const std::int64_t denominator = denominator_of(factor).value_or(1);
    const auto numerator = std::llround(factor * static_cast<double>(denominator));
    std::vector<std::string> parts(power, "n");
    if (numerator != 1 || power == 0) parts.insert(parts.begin(), std::to_string(numerator));
    const auto name = names.find(denominator);
    terms.push_back(
        denominator == 1
            ? join(parts, "*")
            : fmt::format("ceil_div({}, {})", join(parts, "*"),
                          name != names.end() ? name->second : std::to_string(denominator)));
  }
  return terms.empty() ? "1" : join(terms, " + ");
}

}  // namespace clcompare
