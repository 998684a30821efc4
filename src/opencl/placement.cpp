#include "opencl/placement.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "opencl/queries.hpp"

namespace clcompare::opencl {
namespace {

/// The least time that `fetch` takes on a buffer that the device has just written.
template <typename Fetch>
double fastest_fetch_s(const OpenDevice& device, std::size_t size_bytes, Fetch fetch) {
  constexpr int tries = 3;
  const cl::Buffer buffer(device.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size_bytes);
  double fastest_s = HUGE_VAL;
  for (int i = 0; i < tries; ++i) {
    device.queue.enqueueFillBuffer(buffer, std::array<cl_int, 16>{i}, 0, size_bytes);
    device.queue.finish();
    fastest_s = std::min(fastest_s, fetch(buffer, size_bytes));
  }
  return fastest_s;
}

}  // namespace

bool maps_without_copying(const OpenDevice& device) {
  const auto time_map = [&](const cl::Buffer& buffer, std::size_t size_bytes) {
    const Stopwatch watch;
    void* mapping = device.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, size_bytes);
    const double elapsed_s = watch.elapsed_s();
    device.queue.enqueueUnmapMemObject(buffer, mapping);
    device.queue.finish();
    return elapsed_s;
  };
  constexpr std::size_t small_bytes = 64;
  const auto large_bytes = std::bit_floor<std::size_t>(std::min(
      {32 * mebi, device.description.max_allocation_bytes, device.description.memory_bytes / 8}));
  const HostBlock destination = allocate_pageable(large_bytes);
  const auto time_read = [&](const cl::Buffer& buffer, std::size_t size_bytes) {
    return seconds_taken([&] {
      device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, size_bytes, destination.memory.data());
    });
  };
  // A map that copies into pinned memory can be several times faster than a read, but not twenty.
  constexpr double share_of_a_read = 0.05;
  return fastest_fetch_s(device, large_bytes, time_map) -
             fastest_fetch_s(device, small_bytes, time_map) <
         share_of_a_read * fastest_fetch_s(device, large_bytes, time_read);
}

void require_free_memory(const OpenDevice& device, const Instance& instance, const Setup& setup) {
  if (device.description.shares_host_memory ||
      !has_extension(device.handle, "cl_amd_device_attribute_query"))
    return;
  // The first is all that is free, and the second the largest block.
  std::array<std::size_t, 2> free_kib{};
  if (clGetDeviceInfo(device.handle(), CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof(free_kib),
                      free_kib.data(), nullptr) != CL_SUCCESS)
    return;
  constexpr double drivers_own_bytes = 32 * mebi;
  const double free_bytes = 1.0 * kibi * free_kib.front();
  double needed_bytes = 0;
  for (const Buffer& buffer : instance.buffers) {
    if (setup.shares_with == nullptr || !buffer.shared) needed_bytes += size_bytes(buffer);
  }
  if (needed_bytes + drivers_own_bytes <= free_bytes) return;
  throw CaseFailure(Status::skipped,
                    fmt::format("it needs {} of video memory and the driver some more, but only {} "
                                "is free, so part would lie in the host's memory: close other "
                                "programs that use the GPU, or try a smaller --size",
                                format_bytes(needed_bytes), format_bytes(free_bytes)));
}

}  // namespace clcompare::opencl
