#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/add10_2d.cpp"
#include <hwy/foreach_target.h>

#include "native/write_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

template <typename Real>
Run bind_as(const Arrays& arrays, Stores stores) {
  const Real* in = arrays.get<Real>("in").data();
  const std::span<Real> out = arrays.get<Real>("out");
  return [=](int threads) {
    parallel_ranges(threads, out.size(), line_elements<Real>, [=](Range range) HWY_ATTR {
      write_vectors(out.data(), range, stores, [=](auto tag, std::int64_t i) HWY_ATTR {
        return hn::Add(hn::LoadU(tag, in + i), hn::Set(tag, 10));
      });
    });
  };
}

Run bind_simd(const Instance& instance, const Arrays& arrays, Stores stores) {
  return (instance.precision == Precision::f64 ? bind_as<double> : bind_as<float>)(arrays, stores);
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
Reference reference(const Instance& /*instance*/, const Arrays& inputs) {
  const std::span<const Real> in = inputs.get<Real>("in");
  const auto expected = [in](std::int64_t i) { return Expected{.value = in[i] + 10}; };
  return {.judge =
              [=](const Arrays& outputs) { return check_elements<Real>(outputs, "out", expected); },
          .tolerance = "exact, since one addition is correctly rounded on every device"};
}

}  // namespace

Workload add10_2d_workload() {
  return {.name = "add10-2d",
          .baselines = {{"tuned", bind<Stores::cached>}, {"tuned", bind<Stores::streaming>}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
