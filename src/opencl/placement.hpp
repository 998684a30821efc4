#pragma once

#include "clcompare/measure/backend.hpp"
#include "opencl/devices.hpp"

// Where a driver puts buffers, which OpenCL leaves to it.

namespace clcompare::opencl {

/// Measures whether mapping a CL_MEM_ALLOC_HOST_PTR buffer moves no data. No query tells: Rusticl
/// copies even where memory is shared, and ROCm does not even where it is not.
bool maps_without_copying(const OpenDevice& device);

/// Throws a CaseFailure (skipped) if ROCm would put some of the buffers in the host's memory, as it
/// does without a word when the card is full.
void require_free_memory(const OpenDevice& device, const Instance& instance, const Setup& setup);

}  // namespace clcompare::opencl
