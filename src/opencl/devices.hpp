#pragma once

#include "clcompare/result/device.hpp"
#include "opencl/api.hpp"

namespace clcompare::opencl {

/// A device with its context and its queues.
struct OpenDevice {  // NOLINT(bugprone-exception-escape): only releasing a bad handle throws
  cl::Device handle;
  Device description;
  cl::Context context;
  cl::CommandQueue queue;
  cl::CommandQueue profiled_queue;           ///< apart, because profiling slows each launch
  std::optional<bool> maps_without_copying;  ///< measured when a case first maps
};

/// `index` counts through the devices of list_devices.
OpenDevice open_context(std::size_t index);

}  // namespace clcompare::opencl
