#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/probe_peak.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One work-item of `peak` in cl/probes/multiply_add.cl.
template <typename Real>
Real multiply_adds(Real one, Real first, std::int64_t count) {
  constexpr int chain_count = 10;
  const hn::CappedTag<Real, 16> tag;
  const auto ones = hn::Set(tag, one);
  const auto start = [=](int chain) HWY_ATTR { return hn::Set(tag, first + chain); };
  hn::Vec<decltype(tag)> chains[chain_count];
#pragma GCC unroll 10
  for (int j = 0; j < chain_count; ++j) chains[j] = start(j);
  for (std::int64_t done = 0; done < count; done += chain_count * hn::Lanes(tag)) {
#pragma GCC unroll 10
    for (auto& chain : chains) chain = hn::MulAdd(chain, ones, ones);
  }
  auto advance = hn::Zero(tag);
#pragma GCC unroll 10
  for (int j = 0; j < chain_count; ++j) advance = hn::Add(advance, hn::Sub(chains[j], start(j)));
  return hn::GetLane(hn::SumOfLanes(tag, advance));
}

template <typename Real>
Run bind_as(const Instance& instance, const Arrays& arrays) {
  const std::span<Real> counts = arrays.get<Real>("counts");
  return [counts, count = instance.names.at("count")](int threads) {
    const volatile Real one = 1;  // read afresh for each item, so that none can be dropped
    parallel_each(threads, counts.size(), [&](std::int64_t item) {
      counts[item] = multiply_adds<Real>(one, item % 16, count);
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

template <typename Real>
Reference reference(const Instance& instance, const Arrays& /*inputs*/) {
  const auto expected = [count = instance.names.at("count")](std::int64_t /*index*/) {
    return Expected{.value = static_cast<double>(count)};
  };
  return {
      .judge =
          [=](const Arrays& outputs) { return check_elements<Real>(outputs, "counts", expected); },
      .tolerance = "exact, since every value is an integer below 2^24"};
}

}  // namespace

Workload probe_peak_workload() {
  return {.name = "probe-peak",
          .baselines = {{"tuned", bind}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
