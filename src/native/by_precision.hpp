#pragma once

#include "clcompare/job/instance.hpp"
#include "clcompare/measure/arrays.hpp"

namespace clcompare::native {

/// Calls the f32 or the f64 form of a baseline's `bind` or a workload's `reference`:
/// by_precision<bind<float>, bind<double>>.
template <auto for_f32, auto for_f64>
auto by_precision(const Instance& instance, const Arrays& arrays) {
  return instance.precision == Precision::f64 ? for_f64(instance, arrays)
                                              : for_f32(instance, arrays);
}

}  // namespace clcompare::native
