#include "clcompare/native/workload.hpp"
#include "native/by_precision.hpp"
#include "native/element_check.hpp"
#include "native/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native/workloads/vector_add.cpp"
#include <hwy/foreach_target.h>

#include "native/write_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace clcompare::native::HWY_NAMESPACE {
namespace {

template <typename Real>
Run bind_as(const Arrays& arrays, Stores stores) {
  const Real* a = arrays.get<Real>("a").data();
  const Real* b = arrays.get<Real>("b").data();
  const std::span<Real> c = arrays.get<Real>("c");
  return [=](int threads) {
    parallel_ranges(threads, c.size(), line_elements<Real>, [=](Range range) HWY_ATTR {
      write_vectors(c.data(), range, stores, [=](auto tag, std::int64_t i) HWY_ATTR {
        return hn::Add(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
      });
    });
  };
}

Run bind_simd(Precision precision, const Arrays& arrays, Stores stores) {
  return (precision == Precision::f64 ? bind_as<double> : bind_as<float>)(arrays, stores);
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
  return HWY_DYNAMIC_DISPATCH(bind_simd)(instance.precision, arrays, stores);
}

template <typename Real>
Reference reference(const Instance& /*instance*/, const Arrays& inputs) {
  const std::span<const Real> a = inputs.get<Real>("a");
  const std::span<const Real> b = inputs.get<Real>("b");
  const auto expected = [a, b](std::int64_t i) { return Expected{.value = a[i] + b[i]}; };
  return {
      .judge = [=](const Arrays& outputs) { return check_elements<Real>(outputs, "c", expected); },
      .tolerance = "exact, since one addition is correctly rounded on every device"};
}

}  // namespace

Workload vector_add_workload() {
  return {.name = "vector-add",
          .baselines = {{"tuned", bind<Stores::cached>}, {"tuned", bind<Stores::streaming>}},
          .reference = by_precision<reference<float>, reference<double>>};
}

}  // namespace clcompare::native
#endif
