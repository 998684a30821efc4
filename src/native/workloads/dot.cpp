#include <algorithm>
#include <cmath>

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

template <typename Real>
Run bind_as(const Instance& instance, const Arrays& arrays) {
  constexpr std::int64_t block = 65536;  // keeps the chains of additions short
  const Real* a = arrays.get<Real>("a").data();
  const Real* b = arrays.get<Real>("b").data();
  Real* result = arrays.get<Real>("result").data();
  return [=, n = instance.n](int threads) {
    *result = parallel_sum(threads, n, line_elements<Real>, [=](Range range) HWY_ATTR {
      double sum = 0;
      for (std::int64_t i = range.begin; i < range.end; i += block) {
        sum += dot_of_block(a + i, b + i, std::min(range.end - i, std::int64_t{block}));
      }
      return sum;
    });
  };
}

Run bind_simd(const Instance& instance, const Arrays& arrays) {
  return by_precision<bind_as<float>, bind_as<double>>(instance, arrays);
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(bind_simd);

Run bind(const Instance& instance, const Arrays& arrays) {
  return HWY_DYNAMIC_DISPATCH(bind_simd)(instance, arrays);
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
          .baselines = {{"tuned", bind}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
