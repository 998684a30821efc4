#pragma once

#include <functional>
#include <span>

#include "clcompare/job/instance.hpp"
#include "opencl/api.hpp"

// Copies of a whole buffer or image. None of them waits, unless it says so.

namespace clcompare::opencl {

/// A job's buffer as it lies on a device.
struct DeviceMemory {
  const cl::CommandQueue& queue;
  const Buffer& buffer;
  const cl::Buffer& handle;
};

void enqueue_write(const DeviceMemory& memory, const std::byte* from, cl::Event* event);
void enqueue_read(const DeviceMemory& memory, std::byte* to, cl::Event* event);

/// The rows of a mapped image may lie further apart than their length.
struct Mapping {
  std::byte* start = nullptr;
  std::size_t row_step_bytes = 0;
  std::size_t plane_step_bytes = 0;
};

/// Waits if there is no event.
Mapping enqueue_map(const DeviceMemory& memory, cl_map_flags flags, cl::Event* event);

/// Calls `copy` with each run of mapped bytes, and its place in the buffer's packed data.
void for_each_row(const Buffer& buffer, const Mapping& mapping,
                  const std::function<void(std::span<std::byte> row, std::size_t offset)>& copy);

}  // namespace clcompare::opencl
