#include "layer/origins.hpp"

#include <cstdlib>

#include <sys/stat.h>

#include "layer/cached_sources.hpp"
#include "layer/wrapping.hpp"

namespace clcompare::layer {
namespace {

/// The state's mutex guards it.
struct Origins {
  const State* of_process = nullptr;
  std::unordered_map<std::uint32_t, Origin> of_memories;  ///< by their numbers
  std::map<const CommandKinds*, std::uint32_t> kernel_numbers;
  std::map<cl_kernel, std::map<cl_uint, std::shared_ptr<Memory>>> pointer_arguments;
};

/// They are never destroyed, and a forked child starts anew.
Origins& origins() {
  static auto* const all = new Origins;
  if (all->of_process != &state()) *all = {&state()};
  return *all;
}

std::uint32_t number_of_kernel(const Kernel& kernel) {
  auto& numbers = origins().kernel_numbers;
  const auto [entry, is_new] = numbers.try_emplace(kernel.kinds, numbers.size());
  if (!is_new) return entry->second;
  const std::string folder = readback_path() + "." + std::to_string(entry->second);
  mkdir(folder.c_str(), 0700);
  append_to_file(folder + "/name", kernel.name);
  append_to_file(folder + "/source", kernel.program->source);
  append_to_file(folder + "/options", kernel.program->options);
  append_to_file(folder + "/folder", kernel.program->folder);
  return entry->second;
}

void note_launch(cl_kernel handle) {
  const auto kernel = kernel_of(handle);
  const std::lock_guard lock(state().mutex);
  const std::uint32_t number = number_of_kernel(*kernel);
  KernelSet ancestors = KernelSet{1} << std::min(number, last_kernel_bit);
  auto& known = origins().of_memories;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> writable;
  for (std::uint32_t i = 0; i < kernel->arguments.size(); ++i) {
    const KernelArgument& argument = kernel->arguments[i];
    const auto memory = argument.kind == ArgumentKind::pointer
                            ? origins().pointer_arguments[handle][i]
                            : argument.memory;
    if (!memory) continue;
    const auto origin = known.find(memory->root().number);
    if (origin != known.end()) ancestors |= origin->second.ancestors;
    if (!memory->is_read_only) writable.emplace_back(memory->root().number, i);
  }
  for (const auto& [memory, argument] : writable) known[memory] = {number, argument, ancestors};
}

constexpr auto launch_and_note = [](auto hook, cl_command_queue queue, cl_kernel kernel,
                                    auto... rest) {
  const cl_int code = hook(queue, kernel, rest...);
  if (code == CL_SUCCESS) note_launch(kernel);
  return code;
};

constexpr auto set_pointer_and_note = [](auto hook, cl_kernel kernel, cl_uint index,
                                         const void* pointer) {
  const auto memory = allocation_holding(pointer).first;
  {
    const std::lock_guard lock(state().mutex);
    origins().pointer_arguments[kernel][index] = memory;
  }
  return hook(kernel, index, pointer);
};

constexpr auto copy_and_note = [](auto hook, cl_command_queue queue, cl_mem from, cl_mem to,
                                  auto... rest) {
  note_copy(*memory_of(from), *memory_of(to));
  return hook(queue, from, to, rest...);
};

void keep_source(cl_program handle, std::string source) {
  const auto program = program_of(handle);
  const std::lock_guard lock(state().mutex);
  program->source = std::move(source);
}

constexpr auto make_and_keep_source = [](auto hook, cl_context context, cl_uint count,
                                         const char** parts, const std::size_t* lengths,
                                         cl_int* error) {
  cl_program handle = hook(context, count, parts, lengths, error);
  if (handle == nullptr) return handle;
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    const bool has_length = lengths != nullptr && lengths[i] != 0;
    source += has_length ? std::string_view(parts[i], lengths[i]) : std::string_view(parts[i]);
  }
  keep_source(handle, std::move(source));
  return handle;
};

constexpr auto make_and_find_source = [](auto hook, cl_context context, cl_uint count,
                                         const cl_device_id* devices, const std::size_t* lengths,
                                         const unsigned char** binaries, auto... rest) {
  cl_program handle = hook(context, count, devices, lengths, binaries, rest...);
  if (handle != nullptr)
    keep_source(handle, source_of_cached({reinterpret_cast<const char*>(binaries[0]), lengths[0]}));
  return handle;
};

}  // namespace

std::string readback_path() {
  static const auto* const folder = new std::string(std::getenv(readback_folder_variable));
  return *folder + "/" + state().log.name();
}

std::optional<Origin> origin_of(Memory& memory) {
  const std::lock_guard lock(state().mutex);
  const auto found = origins().of_memories.find(memory.root().number);
  return found == origins().of_memories.end() ? std::nullopt : std::optional(found->second);
}

std::pair<std::shared_ptr<Memory>, std::uint64_t> allocation_holding(const void* address) {
  const std::lock_guard lock(state().mutex);
  const auto after = state().shared_memories.upper_bound(address);
  if (after == state().shared_memories.begin()) return {};
  const auto& [start, memory] = *std::prev(after);
  const std::uint64_t offset = static_cast<const char*>(address) - static_cast<const char*>(start);
  if (offset >= memory->bytes) return {};
  return {memory, offset};
}

void note_copy(Memory& from, Memory& to) {
  const auto origin = origin_of(from);
  const std::lock_guard lock(state().mutex);
  if (origin) origins().of_memories[to.root().number] = *origin;
}

void wrap_origins() {
  readback_path();  // before the program can change its environment
  WRAP(clCreateProgramWithSource, make_and_keep_source);
  WRAP(clCreateProgramWithBinary, make_and_find_source);
  WRAP(clSetKernelArgSVMPointer, set_pointer_and_note);
  WRAP(clEnqueueNDRangeKernel, launch_and_note);
  WRAP(clEnqueueTask, launch_and_note);
  WRAP(clEnqueueCopyBuffer, copy_and_note);
  WRAP(clEnqueueCopyBufferRect, copy_and_note);
  WRAP(clEnqueueCopyImage, copy_and_note);
  WRAP(clEnqueueCopyImageToBuffer, copy_and_note);
  WRAP(clEnqueueCopyBufferToImage, copy_and_note);
}

}  // namespace clcompare::layer
