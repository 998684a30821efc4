#include "draft/count.hpp"

#include <functional>
#include <random>

#include <doctest/doctest.h>

namespace clcompare {
namespace {

Measured measure_at_four_sizes(std::int64_t step,
                               const std::function<std::int64_t(std::int64_t)>& elements_at) {
  Measured measured;
  for (std::int64_t n = 2 * step; n <= 5 * step; n += step) measured[n] = elements_at(n);
  return measured;
}

std::string fitted(std::int64_t step,
                   const std::function<std::int64_t(std::int64_t)>& elements_at) {
  return expression_of(fit_count(measure_at_four_sizes(step, elements_at)));
}

TEST_CASE("a count is written as people write it") {
  CHECK(fitted(64, [](auto n) { return 3 * n + 2; }) == "3*n + 2");
  CHECK(fitted(256, [](auto n) { return n / 256; }) == "ceil_div(n, 256)");
  CHECK(fitted(16, [](auto /*n*/) { return 12; }) == "12");
  CHECK(fitted(16, [](auto /*n*/) { return 0; }) == "1");
}

TEST_CASE("the border that a stencil leaves out belongs to its buffer") {
  CHECK(fitted(16, [](auto n) { return n * n - n - 1; }) == "n*n");
}

TEST_CASE("a polynomial is found again, and holds far beyond the measured sizes") {
  std::mt19937 random(14);
  std::uniform_int_distribution<std::int64_t> factor(0, 9);
  for (int trial = 0; trial < 200; ++trial) {
    const std::array factors{1 + factor(random), factor(random), factor(random), factor(random)};
    const auto elements_at = [&](std::int64_t n) {
      return factors[0] + n * (factors[1] + n * (factors[2] + n * factors[3]));
    };
    const Count count = fit_count(measure_at_four_sizes(8, elements_at));
    CHECK(value_at(count, 1000) == static_cast<double>(elements_at(1000)));
  }
}

TEST_CASE("a count covers what was measured, however that scatters") {
  std::mt19937 random(15);
  for (int trial = 0; trial < 200; ++trial) {
    const Measured measured = measure_at_four_sizes(64, [&](std::int64_t n) {
      return std::uniform_int_distribution<std::int64_t>(1, n * (1 + trial))(random);
    });
    const Count count = fit_count(measured);
    for (const auto& [n, elements] : measured)
      CHECK(value_at(count, n) >= static_cast<double>(elements));
  }
}

}  // namespace
}  // namespace clcompare
