#include "opencl/pinned_memory.hpp"

#include <algorithm>

#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"
#include "opencl/queries.hpp"

namespace clcompare::opencl {
namespace {

/// OpenCL's only way to page-locked memory: map a buffer that the driver put on the host.
HostBlock pin(const OpenDevice& device, std::size_t size_bytes) {
  cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
  // An Arc would otherwise put it in video memory, and map a pageable copy of it.
  if (has_extension(device.handle, "cl_intel_mem_force_host_memory"))
    flags |= CL_MEM_FORCE_HOST_MEMORY_INTEL;
  const cl::Buffer buffer(device.context, flags, size_bytes);
  void* memory =
      device.queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, size_bytes);
  // NOLINTNEXTLINE(bugprone-exception-escape): moving the bindings' handles cannot fail.
  const auto unmap = [buffer, queue = device.queue](void* mapping) {
    clEnqueueUnmapMemObject(queue(), buffer(), mapping, 0, nullptr, nullptr);
    clFinish(queue());
  };
  return {{static_cast<std::byte*>(memory), size_bytes}, std::shared_ptr<void>(memory, unmap)};
}

/// Little enough for no case to miss it.
std::size_t bytes_to_keep(const Device& device) {
  if (device.type == DeviceType::cpu) return 0;  // Its driver locks nothing.
  return std::min({512 * mebi, usable_memory_bytes() / 16, device.memory_bytes / 16,
                   device.max_allocation_bytes});
}

}  // namespace

HostBlock PinnedMemory::allocate(const OpenDevice& device, std::size_t size_bytes) {
  constexpr std::size_t large_bytes = 16 * mebi;
  constexpr std::size_t page_bytes = 4096;
  if (!kept_.owner && size_bytes >= large_bytes) {
    const std::size_t kept_bytes = bytes_to_keep(device.description);
    if (size_bytes <= kept_bytes) kept_ = pin(device, kept_bytes);
  }
  if (kept_.owner.use_count() == 1) used_bytes_ = 0;
  if (used_bytes_ + size_bytes > kept_.memory.size()) return pin(device, size_bytes);
  HostBlock block{kept_.memory.subspan(used_bytes_, size_bytes), kept_.owner};
  used_bytes_ += (size_bytes + page_bytes - 1) / page_bytes * page_bytes;
  return block;
}

}  // namespace clcompare::opencl
