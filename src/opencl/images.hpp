#pragma once

#include <span>

#include "clcompare/job/instance.hpp"
#include "opencl/devices.hpp"

namespace clcompare::opencl {

/// Throws a CaseFailure if the device cannot hold one of the instance's images. This
/// comes before the build, which a driver with no images may fail.
void require_image_support(const OpenDevice& device, const Instance& instance);

/// It comes in a buffer's wrapper, since kernels take both alike.
cl::Buffer make_image(const OpenDevice& device, const Buffer& buffer, cl_mem_flags more_flags);

cl::Sampler make_sampler(const cl::Context& context, const SamplerArgument& sampler);

}  // namespace clcompare::opencl
