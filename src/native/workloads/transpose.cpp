#include <algorithm>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/parallel.hpp"
#include "native/simd_targets.hpp"
#include "native/stores.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/transpose.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The side of a block that is turned in registers.
template <typename Real>
constexpr int block_side = hn::MaxLanes(hn::ScalableTag<Real>());

/// Parting even from odd lanes rotates the bits of an element's index by one. Rotating by half of
/// them exchanges its row with its column.
template <typename Real>
HWY_INLINE void transpose_block(const Real* in, Real* out, std::int64_t n, std::int64_t out_step) {
  constexpr int side = block_side<Real>;
  const hn::ScalableTag<Real> tag;
  hn::Vec<decltype(tag)> rows[side];
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) rows[i] = hn::LoadU(tag, in + i * n);
  if constexpr (side > 1) {
    constexpr int rotations = std::countr_zero(unsigned{side});
#pragma GCC unroll 4
    for (int rotation = 0; rotation < rotations; ++rotation) {
      hn::Vec<decltype(tag)> parted[side];
#pragma GCC unroll 8
      for (int i = 0; i < side / 2; ++i) {
        parted[i] = ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
        parted[i + side / 2] = ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
      }
#pragma GCC unroll 16
      for (int i = 0; i < side; ++i) rows[i] = parted[i];
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < side; ++i) hn::StoreU(rows[i], tag, out + i * out_step);
}

/// Turns as many blocks, one below the other, as fill a cache line in each row of `out`. A line
/// that is streamed in parts, with others in between, may reach the memory in parts.
template <typename Real>
HWY_INLINE void stream_lines(const Real* in, Real* out, std::int64_t n) {
  constexpr int side = block_side<Real>;
  constexpr int line = line_elements<Real>;
  const hn::ScalableTag<Real> tag;
  HWY_ALIGN Real lines[side * line];
#pragma GCC unroll 4
  for (int y = 0; y < line; y += side) transpose_block(in + y * n, lines + y, n, line);
#pragma GCC unroll 16
  for (int i = 0; i < side * line; i += side)
    hn::Stream(hn::Load(tag, lines + i), tag, out + i / line * n + i % line);
}

/// Fills a range of the rows of `out`. It goes down `in` a band of columns at a time: reads then
/// come in long runs, and the pages being written are few enough for the TLB.
template <typename Real>
void transpose_columns(const Real* in, Real* out, std::int64_t n, Range columns, Stores stores) {
  constexpr std::int64_t band = 1024;
  constexpr std::int64_t line = line_elements<Real>;
  constexpr int side = block_side<Real>;
  if (columns.end - columns.begin < side) {
    for (std::int64_t x = columns.begin; x < columns.end; ++x) {
      for (std::int64_t y = 0; y < n; ++y) out[x * n + y] = in[y * n + x];
    }
    return;
  }
  for (std::int64_t left = columns.begin; left < columns.end; left += band) {
    for (std::int64_t top = 0; top < n; top += line) {
      for (std::int64_t x = left; x < std::min(left + band, columns.end); x += side) {
        // At an edge the block moves back, and so repeats a part of the one before it.
        const std::int64_t column = std::min(x, columns.end - side);
        if (stores == Stores::streaming) {
          stream_lines(in + top * n + column, out + column * n + top, n);
          continue;
        }
        for (std::int64_t y = top; y < std::min(top + line, n); y += side) {
          const std::int64_t row = std::min(y, n - side);
          transpose_block(in + row * n + column, out + column * n + row, n, n);
        }
      }
    }
  }
  hwy::FlushStream();
}

template <typename Real>
Run bind_as(const Instance& instance, const Arrays& arrays, Stores stores) {
  const Real* in = arrays.get<Real>("in").data();
  Real* out = arrays.get<Real>("out").data();
  const std::int64_t n = instance.n;
  // Streaming needs each row to start on a cache line.
  if (n % line_elements<Real> != 0) stores = Stores::cached;
  return [=](int threads) {
    parallel_ranges(threads, n, line_elements<Real>,
                    [=](Range columns) { transpose_columns(in, out, n, columns, stores); });
  };
}

Run bind_simd(const Instance& instance, const Arrays& arrays, Stores stores) {
  return instance.precision == Precision::f64 ? bind_as<double>(instance, arrays, stores)
                                              : bind_as<float>(instance, arrays, stores);
}

}  // namespace
}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clcompare::native {
namespace {

HWY_EXPORT(bind_simd);

template <Stores stores>
Run bind(const Instance& instance, const Arrays& arrays) {
  return HWY_DYNAMIC_DISPATCH(bind_simd)(instance, arrays, stores);
}

template <typename Real>
Reference reference(const Instance& instance, const Arrays& inputs) {
  constexpr std::int64_t band = 32;  // a band of columns at a time, to use each line that is read
  const std::span<const Real> in = inputs.get<Real>("in");
  const std::int64_t n = instance.n;
  auto turned = std::make_shared_for_overwrite<Real[]>(in.size());
#pragma omp parallel for
  for (std::int64_t left = 0; left < n; left += band) {
    for (std::int64_t y = 0; y < n; ++y) {
      for (std::int64_t x = left; x < std::min(left + band, n); ++x)
        turned[x * n + y] = in[y * n + x];
    }
  }
  auto judge = [right = std::move(turned)](const Arrays& outputs) {
    return check_elements<Real>(outputs, "out",
                                [&](std::int64_t i) { return Expected{.value = right[i]}; });
  };
  return {.judge = std::move(judge), .tolerance = "exact, since values are only moved"};
}

}  // namespace

Workload transpose_workload() {
  return {.name = "transpose",
          .baselines = {{"tuned", bind<Stores::cached>}, {"tuned", bind<Stores::streaming>}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
