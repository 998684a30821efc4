#pragma once

#include <optional>

#include "clcompare/result/device.hpp"
#include "opencl/api.hpp"

namespace clcompare::opencl {

/// The shortest launch that may get a GPU reset. Only NVIDIA's driver can be asked, so the other
/// families have their documented defaults. Empty where no watchdog is known.
std::optional<double> watchdog_s(const cl::Device& device, const Device& description);

}  // namespace clcompare::opencl
