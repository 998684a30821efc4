#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

#include "clcompare/native/workload.hpp"
#include "native/blas.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"

namespace clcompare::native {
namespace {

/// Gives the function that computes one block of C.
template <typename Real>
auto block_product(const Instance& instance, const Arrays& arrays) {
  const Real* a = arrays.get<const Real>("a").data();
  const Real* b = arrays.get<const Real>("b").data();
  Real* c = arrays.get<Real>("c").data();
  return [&blas = load_blas(), a, b, c, n = static_cast<blasint>(instance.n)](Range rows,
                                                                              Range columns) {
    const auto multiply = [&](auto gemm) {
      gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows.end - rows.begin,
           columns.end - columns.begin, n, 1, a + rows.begin * n, n, b + columns.begin, n, 0,
           c + rows.begin * n + columns.begin, n);
    };
    if constexpr (std::is_same_v<Real, float>) {
      multiply(blas.sgemm);
    } else {
      multiply(blas.dgemm);
    }
  };
}

template <typename Real>
Run bind_gemm(const Instance& instance, const Arrays& arrays) {
  return [&blas = load_blas(), product = block_product<Real>(instance, arrays),
          n = instance.n](int threads) {
    blas.set_threads(threads);
    product({0, n}, {0, n});
  };
}

/// OpenBLAS gives its threads equal shares, so one core that is slow or shared holds up them all.
/// Here blocks go to whichever thread is free, and each is one call on that thread.
template <typename Real>
Run bind_blocks(const Instance& instance, const Arrays& arrays) {
  return [&blas = load_blas(), product = block_product<Real>(instance, arrays),
          n = instance.n](int threads) {
    constexpr int blocks_a_thread = 4;
    constexpr std::int64_t grain = 32;
    threads = std::min(threads, blas.most_callers);
    blas.set_threads(1);
    if (threads == 1) return product({0, n}, {0, n});
    const int across = static_cast<int>(std::sqrt(blocks_a_thread * threads));
    const int down = (blocks_a_thread * threads + across - 1) / across;
    parallel_each(threads, std::int64_t{down} * across, [&](int block) {
      product(part_of(n, grain, block / across, down), part_of(n, grain, block % across, across));
    });
  };
}

// The reference is Freivalds' check: C·w must equal A·(B·w) for a random vector w. Every element
// of C takes part, and it costs n² where a second product would cost n³.

using Vector = std::vector<double>;

/// Of either sign and never near 0, so that each element counts and errors do not cancel.
Vector random_weights(std::int64_t n) {
  std::mt19937_64 generator(n);
  std::uniform_real_distribution<double> magnitude(1, 2);
  Vector weights(n);
  for (double& weight : weights) {
    weight = magnitude(generator);
    if (generator() % 2 == 0) weight = -weight;
  }
  return weights;
}

/// For each row, the sum of term(element * weight).
template <typename Real, typename Term = std::identity>
Vector weigh_rows(std::span<const Real> matrix, const Vector& weights, Term term = {}) {
  constexpr std::int64_t worth_threads = 256;
  const std::int64_t n = std::ssize(weights);
  Vector sums(n);
#pragma omp parallel for if (n >= worth_threads)
  for (std::int64_t row = 0; row < n; ++row) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t k = 0; k < n; ++k) sum += term(matrix[row * n + k] * weights[k]);
    sums[row] = sum;
  }
  return sums;
}

/// For each row, the Euclidean length of its weighted elements.
template <typename Real>
Vector row_lengths(std::span<const Real> matrix, const Vector& weights) {
  Vector lengths = weigh_rows(matrix, weights, [](double term) { return term * term; });
  for (double& length : lengths) length = std::sqrt(length);
  return lengths;
}

/// Recomputes one row of C, and names the element that is furthest out.
template <typename Real>
std::string describe_row(std::span<const Real> a, std::span<const Real> b, std::span<const Real> c,
                         std::int64_t n, std::int64_t row) {
  Vector right(n);
  for (std::int64_t k = 0; k < n; ++k) {
    const double factor = a[row * n + k];
    for (std::int64_t column = 0; column < n; ++column) right[column] += factor * b[k * n + column];
  }
  const auto error = [&](std::int64_t column) {
    const double difference = std::abs(c[row * n + column] - right[column]);
    return std::isnan(difference) ? HUGE_VAL : difference;
  };
  std::int64_t worst = 0;
  for (std::int64_t column = 1; column < n; ++column) {
    if (error(column) > error(worst)) worst = column;
  }
  return fmt::format("c[{}] (row {}, column {}) is {}, and should be {}", row * n + worst, row,
                     worst, c[row * n + worst], static_cast<Real>(right[worst]));
}

template <typename Real>
Reference make_reference(const Instance& instance, const Arrays& inputs) {
  const std::int64_t n = instance.n;
  const auto a = inputs.get<const Real>("a");
  const auto b = inputs.get<const Real>("b");
  const Vector weights = random_weights(n);
  const Vector expected = weigh_rows(a, weigh_rows(b, weights));
  const Vector term_lengths = row_lengths(a, row_lengths(b, weights));

  // With terms of random sign, roundings add up like a random walk. Summing in order, which is
  // the least accurate way, gives a deviation near 0.3·√n·u times the length of the terms, so 4
  // is over ten deviations. The check's own sums round too, in doubles.
  const double allowance =
      4 * std::sqrt(static_cast<double>(n)) * (unit_roundoff<Real> + unit_roundoff<double>);

  const auto judge = [=](const Arrays& outputs) -> Mismatch {
    const auto c = outputs.get<const Real>("c");
    const Vector got = weigh_rows(c, weights);
    std::vector<std::int64_t> wrong_rows;
    for (std::int64_t row = 0; row < n; ++row) {
      if (std::abs(got[row] - expected[row]) <= allowance * term_lengths[row]) continue;
      wrong_rows.push_back(row);
    }
    if (wrong_rows.empty()) return std::nullopt;
    return fmt::format("{} (wrong rows: {} of {})", describe_row(a, b, c, n, wrong_rows.front()),
                       wrong_rows.size(), n);
  };
  return {judge,
          "each row's randomly weighted sum within 4·√n roundings of the length of its terms: "
          "enough for any order of summation, too little for reduced precision"};
}

}  // namespace

Workload matmul_workload() {
  const auto library = [] { return load_blas().name; };
  const Baseline gemm{.variant = "tuned",
                      .bind = by_precision<bind_gemm<float>, bind_gemm<double>>,
                      .library = library,
                      .has_own_threads = true};
  const Baseline blocks{.variant = "tuned",
                        .bind = by_precision<bind_blocks<float>, bind_blocks<double>>,
                        .library = library};
  // The library's idle threads spin for a while, so its own turn comes last.
  return {"matmul", {blocks, gemm}, by_precision<make_reference<float>, make_reference<double>>};
}

}  // namespace clcompare::native
