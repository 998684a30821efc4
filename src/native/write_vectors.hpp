// Highway compiles this once for each target, so its guard flips with HWY_TARGET_TOGGLE.
#if defined(CLCOMPARE_WRITE_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef CLCOMPARE_WRITE_VECTORS
#undef CLCOMPARE_WRITE_VECTORS
#else
#define CLCOMPARE_WRITE_VECTORS
#endif

#include <cstdint>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "native/parallel.hpp"
#include "native/stores.hpp"

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Sets out[i] for each i in the range. compute(tag, i) gives the vector of that tag that starts
/// at i; the ragged ends ask it for single lanes.
template <typename Real, typename Compute>
HWY_INLINE void write_vectors(Real* out, Range range, Stores stores, Compute compute) {
  const hn::ScalableTag<Real> whole;
  const hn::CappedTag<Real, 1> single;
  const std::int64_t lanes = hn::Lanes(whole);
  std::int64_t i = range.begin;
  if (stores == Stores::streaming) {
    for (; i < range.end && reinterpret_cast<std::uintptr_t>(out + i) % (lanes * sizeof(Real)) != 0;
         ++i) {
      hn::StoreU(compute(single, i), single, out + i);
    }
    for (; i + lanes <= range.end; i += lanes) hn::Stream(compute(whole, i), whole, out + i);
    hwy::FlushStream();
  } else {
#pragma GCC unroll 4
    for (; i + lanes <= range.end; i += lanes) hn::StoreU(compute(whole, i), whole, out + i);
  }
  for (; i < range.end; ++i) hn::StoreU(compute(single, i), single, out + i);
}

}  // namespace clcompare::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
