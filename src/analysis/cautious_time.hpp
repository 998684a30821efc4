#pragma once

#include "clcompare/analysis/predict.hpp"

namespace clcompare {

/// A time that the kernels are unlikely to exceed, with their launches. For native code, that of
/// plain loops on all cores. A rate that the device lacks is taken to be no limit.
double cautious_kernel_s(const Device& device, const Demand& demand);

/// The same for copies from pinned memory, given their least time.
double cautious_copies_s(double least_s);

}  // namespace clcompare
