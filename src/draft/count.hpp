#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace clcompare {

/// A number of elements that grows with n: a factor for 1, n, n*n and n*n*n. Each factor is a whole
/// number or a fraction with a small denominator, and each term is rounded up.
struct Count {
  std::array<double, 4> factors{};
};

/// How many elements were touched at each n.
using Measured = std::map<std::int64_t, std::int64_t>;

Count power_of_n(int power, double factor = 1);

/// The simplest count that is at least what was measured. It is exact if four evenly spaced sizes
/// lie on a polynomial.
Count fit_count(const Measured& measured);

/// The least multiple of n^power, by a round factor, that is at least what was measured.
Count cover_with_power(const Measured& measured, int power);

int power_of(const Count& count);
double value_at(const Count& count, std::int64_t n);

/// "2*n*n + ceil_div(n, 256)". A denominator in `names` is written as its name.
std::string expression_of(const Count& count,
                          const std::map<std::int64_t, std::string>& names = {});

}  // namespace clcompare
