#include <algorithm>
#include <cmath>
#include <numeric>

#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"
#include "native/stores.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/dot.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Four sums at once hide the latency of a multiply-add.
template <typename Real>
Real dot_of_block(const Real* a, const Real* b, std::int64_t count) {
  const hn::ScalableTag<Real> tag;
  const std::int64_t lanes = hn::Lanes(tag);
  hn::Vec<decltype(tag)> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  std::int64_t i = 0;
  while (i + 4 * lanes <= count) {
#pragma GCC unroll 4
    for (auto& sum : sums) {
      sum = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sum);
      i += lanes;
    }
  }
  const auto all = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  Real total = hn::GetLane(hn::SumOfLanes(tag, all));
  for (; i < count; ++i) total += a[i] * b[i];
  return total;
}

constexpr std::int64_t block = 65536;  // keeps the chains of additions short

/// Each thread keeps to one piece, which can stay in its cache.
template <typename Real>
Run in_pieces(const Instance& instance, const Arrays& arrays) {
  const Real* a = arrays.get<Real>("a").data();
  const Real* b = arrays.get<Real>("b").data();
  Real* result = arrays.get<Real>("result").data();
  return [=, n = instance.n](int threads) {
    *result = parallel_sum(threads, n, line_elements<Real>, [=](Range range) HWY_ATTR {
      double sum = 0;
      for (std::int64_t i = range.begin; i < range.end; i += block) {
        sum += dot_of_block(a + i, b + i, std::min(range.end - i, block));
      }
      return sum;
    });
  };
}

/// Blocks go to whichever thread is free, so that one slow core does not hold up the rest.
template <typename Real>
Run on_demand(const Instance& instance, const Arrays& arrays) {
  const Real* a = arrays.get<Real>("a").data();
  const Real* b = arrays.get<Real>("b").data();
  Real* result = arrays.get<Real>("result").data();
  const std::int64_t n = instance.n;
  return [=, sums = std::vector<double>((n + block - 1) / block)](int threads) mutable {
    parallel_each(threads, std::ssize(sums), [&](std::int64_t index) HWY_ATTR {
      const std::int64_t i = index * block;
      sums[index] = dot_of_block(a + i, b + i, std::min(n - i, block));
    });
    *result = std::accumulate(sums.begin(), sums.end(), 0.0);
  };
}

Run bind_simd(const Instance& instance, const Arrays& arrays, bool is_on_demand) {
  return is_on_demand ? by_precision<on_demand<float>, on_demand<double>>(instance, arrays)
                      : by_precision<in_pieces<float>, in_pieces<double>>(instance, arrays);
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(bind_simd);

template <bool is_on_demand>
Run bind(const Instance& instance, const Arrays& arrays) {
  return HWY_DYNAMIC_DISPATCH(bind_simd)(instance, arrays, is_on_demand);
}

/// Adding terms of random sign in chains of length L gives a standard error of about 0.3·sqrt(L)
/// roundings of the root of their sum of squares. No chain is longer than 16384, so this is over
/// six such errors. The worst-case bound would let millions of lost terms pass.
constexpr int allowed_roundings = 256;

template <typename Real>
Reference reference(const Instance& instance, const Arrays& inputs) {
  const std::span<const Real> a = inputs.get<Real>("a");
  const std::span<const Real> b = inputs.get<Real>("b");
  long double sum = 0;
  double squares = 0;
#pragma omp parallel for reduction(+ : sum, squares)
  for (std::int64_t i = 0; i < instance.n; ++i) {
    sum += static_cast<long double>(a[i]) * b[i];
    squares += a[i] * b[i] * a[i] * b[i];
  }
  const Expected right{.value = static_cast<double>(sum),
                       .bound = allowed_roundings * unit_roundoff<Real> * std::sqrt(squares)};
  const auto expected = [right](std::int64_t /*index*/) { return right; };
  return {
      .judge =
          [=](const Arrays& outputs) { return check_elements<Real>(outputs, "result", expected); },
      .tolerance = fmt::format("within {:.2g}: six standard errors of rounding for terms of "
                               "random sign, and less than a typical term",
                               right.bound)};
}

}  // namespace

Workload dot_workload() {
  return {.name = "dot",
          .baselines = {{"tuned", bind<false>}, {"tuned", bind<true>}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
