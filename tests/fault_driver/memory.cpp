// Where the driver puts buffers, and what mapping them costs.

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "driver.hpp"

namespace fault_driver {
namespace {

/// Far below the speed of the CPU that stands in for the GPU.
constexpr double link_bytes_per_s = 2e8;

struct Placed {
  size_t video_bytes = 0;
  size_t bytes_across_link = 0;
};

std::mutex placing;  // PoCL frees buffers on threads of its own.
std::map<cl_mem, Placed> placed;
std::map<void*, size_t> mapped_for_writing;

void forget_buffer(cl_mem buffer, void* /*unused*/) {
  const std::lock_guard lock(placing);
  placed.erase(buffer);
}

/// Takes as long as a copy through a shadow buffer would.
void copy_through_shadow(const void* memory, size_t size) {
  static std::vector<char> shadow(1 << 20);
  for (size_t done = 0; done < size; done += shadow.size()) {
    std::memcpy(shadow.data(), static_cast<const char*>(memory) + done,
                std::min(shadow.size(), size - done));
  }
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint wait_count, const cl_event* waits,
                 cl_event* event, cl_int* error) {
  void* memory = pocl.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count,
                                         waits, event, error);
  if (memory == nullptr) return nullptr;
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION) copy_through_shadow(memory, size);
  if (flags != CL_MAP_READ) mapped_for_writing[memory] = size;
  return memory;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* memory, cl_uint wait_count,
             const cl_event* waits, cl_event* event) {
  if (const auto mapping = mapped_for_writing.extract(memory))
    copy_through_shadow(memory, mapping.mapped());
  return pocl.clEnqueueUnmapMemObject(queue, buffer, memory, wait_count, waits, event);
}

}  // namespace

cl_ulong free_video_bytes() {
  const std::lock_guard lock(placing);
  const cl_ulong all_bytes = number_setting("FAULT_MEMORY_BYTES").value_or(CL_ULONG_MAX);
  cl_ulong used_bytes = number_setting("FAULT_TAKEN_BYTES").value_or(0);
  for (const auto& [buffer, place] : placed) used_bytes += place.video_bytes;
  return all_bytes - std::min(all_bytes, used_bytes);
}

cl_mem place_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                    cl_int* error) {
  const auto host_buffers = setting("FAULT_HOST_BUFFERS");
  const cl_mem_flags forcing = host_buffers == "on-device" ? CL_MEM_FORCE_HOST_MEMORY_INTEL : 0;
  cl_mem buffer = pocl.clCreateBuffer(context, flags & ~forcing, size, host, error);
  if (buffer == nullptr || host_buffers.empty()) return buffer;

  bool is_on_host = (flags & (forcing != 0 ? forcing : CL_MEM_ALLOC_HOST_PTR)) != 0;
  if (!is_on_host && size > free_video_bytes()) {
    is_on_host = true;
    std::fputs("a buffer has spilled into the host's memory\n", stderr);
  }
  pocl.clSetMemObjectDestructorCallback(buffer, forget_buffer, nullptr);
  const std::lock_guard lock(placing);
  placed[buffer] = is_on_host ? Placed{0, size} : Placed{size, 0};
  return buffer;
}

double link_delay_s(cl_mem buffer) {
  const std::lock_guard lock(placing);
  const auto found = placed.find(buffer);
  return found == placed.end() ? 0 : found->second.bytes_across_link / link_bytes_per_s;
}

void replace_mapping(cl_icd_dispatch& table) {
  if (setting("FAULT_MAP_COPIES").empty()) return;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueUnmapMemObject = unmap;
}

}  // namespace fault_driver
