#include <numeric>

#include "clcompare/native/workload.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/serial_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adds `step` `count` times, in enough independent chains to keep every adder busy.
double add_in_chains(std::int64_t count, double step) {
  constexpr int vectors = 10;
  const hn::ScalableTag<double> tag;
  const std::int64_t chains = vectors * hn::Lanes(tag);

  // A compiler that sees equal chains computes only one of them, so it must not know their starts.
  static const volatile double zero = 0;
  hn::Vec<decltype(tag)> sums[vectors];
  HWY_UNROLL(vectors)
  for (auto& sum : sums) sum = hn::Mul(hn::Set(tag, zero), hn::Iota(tag, 1));
  for (std::int64_t rounds = count / chains; rounds > 0; --rounds) {
    HWY_UNROLL(vectors)
    for (auto& sum : sums) sum = hn::Add(sum, hn::Set(tag, step));
  }
  HWY_UNROLL(vectors)
  for (int v = 1; v < vectors; ++v) sums[0] = hn::Add(sums[0], sums[v]);

  double total = hn::GetLane(hn::SumOfLanes(tag, sums[0]));
  for (std::int64_t left = count % chains; left > 0; --left) total += step;
  return total;
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(add_in_chains);

constexpr double step = 0.001;

Run bind_naive(const Instance& instance, const Arrays& arrays) {
  return [sum = arrays.get<double>("sum").data(), n = instance.n](int /*threads*/) {
    double v = 0;
    for (std::int64_t i = 0; i < n; ++i) v += step;
    *sum = v;
  };
}

Run bind_tuned(const Instance& instance, const Arrays& arrays) {
  return [sum = arrays.get<double>("sum").data(), n = instance.n,
          partial = std::vector<double>()](int threads) mutable {
    // Short pieces keep the rounding far below one step, and let no slow core hold up the rest.
    constexpr std::int64_t longest_piece = 1 << 20;
    const int pieces = threads * (n / (threads * longest_piece) + 1);
    partial.resize(pieces);
    parallel_each(threads, pieces, [&](int piece) {
      const Range range = part_of(n, 1, piece, pieces);
      partial[piece] = HWY_DYNAMIC_DISPATCH(add_in_chains)(range.end - range.begin, step);
    });
    *sum = std::accumulate(partial.begin(), partial.end(), 0.0);
  };
}

/// The sum in order, in few additions. Between two powers of two, doubles are evenly spaced, so
/// each addition there moves the sum by the same rounded step. A tie can make only the first one
/// differ.
double sum_in_order(std::int64_t n) {
  double sum = 0;
  while (n > 0) {
    const double before = sum;
    sum += step;
    --n;
    const double next_power = std::ldexp(1.0, std::ilogb(sum) + 1);
    if (before < next_power / 2) continue;
    const double stride = (sum + step) - sum;
    const auto inside = static_cast<std::int64_t>((next_power - sum) / stride) - 2;
    const std::int64_t skipped = std::clamp<std::int64_t>(inside, 0, n);
    sum += skipped * stride;
    n -= skipped;
  }
  return sum;
}

Reference reference(const Instance& instance, const Arrays& /*inputs*/) {
  const bool in_order = instance.variant == "naive";
  const double product = instance.n * step;
  const double rounding = instance.n * unit_roundoff<double> * product;
  const Expected right = in_order ? Expected{.value = sum_in_order(instance.n)}
                                  : Expected{product, std::min(rounding, step / 2)};
  return {.judge =
              [right](const Arrays& outputs) {
                return check_elements<double>(outputs, "sum", [&](std::int64_t) { return right; });
              },
          .tolerance = in_order ? "exactly the sum in order, since any other order is no chain"
                                : "the rounding of n additions in any order, and at most half of "
                                  "one addition, so that a lost one shows"};
}

}  // namespace

Workload serial_loop_workload() {
  return {.name = "serial-loop",
          .baselines = {{.variant = "naive", .bind = bind_naive, .threaded = false},
                        {.variant = "tuned", .bind = bind_tuned}},
          .reference = reference};
}

}  // namespace clcompare::native
#endif
