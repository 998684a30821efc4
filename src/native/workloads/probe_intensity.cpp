#include <cmath>

#include "clcompare/native/workload.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/probe_intensity.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t item_elements = 640;

/// One work-item of `reuse` in cl/probes/multiply_add.cl.
float reuse(const float* data, float one, std::int64_t rounds) {
  constexpr int chain_count = 10;
  const hn::CappedTag<float, 16> tag;
  const std::int64_t lanes = hn::Lanes(tag);
  const auto ones = hn::Set(tag, one);
  hn::Vec<decltype(tag)> chains[chain_count];
#pragma GCC unroll 10
  for (auto& chain : chains) chain = hn::Zero(tag);
  for (std::int64_t first = 0; first < item_elements; first += chain_count * lanes) {
    for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 10
      for (int j = 0; j < chain_count; ++j) {
        chains[j] = hn::MulAdd(chains[j], ones, hn::Load(tag, data + first + j * lanes));
      }
    }
  }
  auto sum = hn::Zero(tag);
#pragma GCC unroll 10
  for (const auto& chain : chains) sum = hn::Add(sum, chain);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

Run bind_simd(const Instance& instance, const Arrays& arrays) {
  const float* data = arrays.get<float>("data").data();
  const std::span<float> sums = arrays.get<float>("sums");
  return [=, rounds = instance.names.at("rounds")](int threads) {
    const volatile float one = 1;  // hidden from the compiler, so that it must multiply
    parallel_ranges(threads, sums.size(), 1, [&](Range items) {
      for (std::int64_t item = items.begin; item < items.end; ++item) {
        sums[item] = reuse(data + item * item_elements, one, rounds);
      }
    });
  };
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

double total_of(std::span<const float> values) {
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (const float value : values) total += value;
  return total;
}

/// Which elements a work-item takes depends on the device, so only the total is held to account.
Reference reference(const Instance& instance, const Arrays& inputs) {
  const std::int64_t rounds = instance.names.at("rounds");
  const double right = rounds * total_of(inputs.get<float>("data"));
  const double longest_chain = 64.0 * rounds + 16;
  const auto judge = [=](const Arrays& outputs) -> Mismatch {
    const double total = total_of(outputs.get<float>("sums"));
    if (std::abs(total - right) <= longest_chain * unit_roundoff<float> * right)
      return std::nullopt;
    return fmt::format("the sums add up to {:.7g}, not {:.7g}", total, right);
  };
  return {.judge = judge, .tolerance = "one rounding for each addition in the longest chain"};
}

}  // namespace

Workload probe_intensity_workload() {
  return {.name = "probe-intensity", .baselines = {{"tuned", bind}}, .reference = reference};
}

}  // namespace clcompare::native
#endif
