// Making and releasing buffers and images.

#include <utility>

#include <sys/resource.h>

#include "layer/call.hpp"
#include "layer/hashes.hpp"

namespace clcompare::layer {
namespace {

std::shared_ptr<Memory> add_memory(cl_mem handle) {
  const auto query = driver.clGetMemObjectInfo;
  const auto flags = info<cl_mem_flags>(query, handle, CL_MEM_FLAGS);
  auto memory = std::make_shared<Memory>(Memory{
      .bytes = info<std::size_t>(query, handle, CL_MEM_SIZE),
      .context = hash_of(bytes_of(info<std::uintptr_t>(query, handle, CL_MEM_CONTEXT))),
      .is_read_only = (flags & CL_MEM_READ_ONLY) != 0,
      .parent =
          find_object(state().memories, info<cl_mem>(query, handle, CL_MEM_ASSOCIATED_MEMOBJECT))});
  const auto type = info<cl_mem_object_type>(query, handle, CL_MEM_TYPE);
  if (type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE)
    memory->pixel_bytes = info<std::size_t>(driver.clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
  const std::lock_guard lock(state().mutex);
  memory->number = ++state().last_number;
  state().trusted_memo = nullptr;
  return state().memories[handle] = memory;
}

/// What a new buffer or a flat image is filled from. The rows of other images are not followed.
HostBytes initial_bytes(cl_mem handle, const Memory& memory, const void* host) {
  if (memory.pixel_bytes == 0) return {host, memory.bytes};
  const auto size = [&](cl_image_info name) {
    return info<std::size_t>(driver.clGetImageInfo, handle, name);
  };
  const std::uint64_t row_bytes = size(CL_IMAGE_WIDTH) * memory.pixel_bytes;
  if (size(CL_IMAGE_DEPTH) > 1 || size(CL_IMAGE_ARRAY_SIZE) > 1) return {};
  return {host, row_bytes, std::max<std::uint64_t>(1, size(CL_IMAGE_HEIGHT)), row_bytes};
}

void note_allocation(Memory& memory, Record& record) {
  const std::lock_guard lock(state().mutex);
  if (std::exchange(state().has_launched_since_allocation, false)) ++state().allocating_passes;
  memory.allocating_pass = state().allocating_passes;
  memory.allocation = &record;
  record.flags |= flag::short_lived;
}

/// All functions that allocate end with a pointer to the host's bytes, and one to an error.
template <auto entry>
constexpr auto allocate = [](Call& call, auto... arguments) {
  Record& record = record_allocation(call, Action::allocate);
  cl_mem handle = call.forward(driver.*entry, arguments...);
  if (handle == nullptr) return handle;
  const auto memory = add_memory(handle);
  record.subject = memory->number;
  record.amount = memory->parent ? 0 : memory->bytes;
  note_allocation(*memory, record);
  const auto flags = info<cl_mem_flags>(driver.clGetMemObjectInfo, handle, CL_MEM_FLAGS);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) record.flags |= flag::on_host_bytes;
  if ((flags & CL_MEM_COPY_HOST_PTR) == 0 || memory->parent) return handle;
  const void* host = std::get<sizeof...(arguments) - 2>(std::tuple(arguments...));
  record.flags |= flag::with_data;
  record.hash = hash_of_copy(initial_bytes(handle, *memory, host), memory->context);
  memory->contents[{0, memory->bytes}] = {record.hash, 0};
  return handle;
};

constexpr auto make_sub_buffer = [](Call& call, auto... arguments) {
  cl_mem handle = call.forward(driver.clCreateSubBuffer, arguments...);
  if (handle != nullptr) add_memory(handle);
  return handle;
};

cl_int retain_memory(Call& call, cl_mem handle) {
  count_reference(state().memories, handle, 1);
  return call.forward(driver.clRetainMemObject, handle);
}

cl_int release_memory(Call& call, cl_mem handle) {
  const auto last = count_reference(state().memories, handle, -1);
  if (last && !last->parent) {
    Record& record = record_allocation(call, Action::release_memory);
    record.subject = last->number;
    record.amount = last->bytes;
    if (last->version == 0) record.flags |= flag::unwritten;
  }
  return call.forward(driver.clReleaseMemObject, handle);
}

}  // namespace

Record& record_allocation(Call& call, Action action) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  Record& record = call.record(action);
  record.page_faults = usage.ru_minflt;
  return record;
}

bool note_use(Memory& memory) {
  constexpr std::int64_t several_passes = 8;
  Memory& root = memory.root();
  if (root.allocation != nullptr &&
      state().allocating_passes - root.allocating_pass >= several_passes)
    std::exchange(root.allocation, nullptr)->flags &= ~flag::short_lived;
  return !std::exchange(root.is_used, true);
}

std::shared_ptr<Memory> memory_of(cl_mem handle) {
  const auto known = find_object(state().memories, handle);
  return known ? known : std::make_shared<Memory>();
}

void hook_memory() {
  HOOK_EACH(clCreateBuffer, allocate);
  HOOK_EACH(clCreateBufferWithProperties, allocate);
  HOOK_EACH(clCreateImage, allocate);
  HOOK_EACH(clCreateImageWithProperties, allocate);
  HOOK_EACH(clCreateImage2D, allocate);
  HOOK_EACH(clCreateImage3D, allocate);
  HOOK(clCreateSubBuffer, make_sub_buffer);
  HOOK(clRetainMemObject, retain_memory);
  HOOK(clReleaseMemObject, release_memory);
}

}  // namespace clcompare::layer
