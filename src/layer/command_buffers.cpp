// cl_khr_command_buffer: commands that are recorded once, and enqueued together. They have one
// event, so a buffer counts as one launch.

#include "layer/contents.hpp"
#include "layer/extensions.hpp"
#include "layer/launches.hpp"

namespace clcompare::layer {
namespace {

constexpr auto make_command_buffer = [](Call& call, auto function, cl_uint count,
                                        const cl_command_queue* queues, auto... rest) {
  cl_command_buffer_khr handle = call.forward(function, count, queues, rest...);
  const std::lock_guard lock(state().mutex);
  if (handle != nullptr) state().command_buffers[handle] = {.queue = queues[0]};
  return handle;
};

constexpr auto add_launch = [](Call& call, auto function, cl_command_buffer_khr handle,
                               cl_command_queue queue, auto properties, cl_kernel kernel,
                               cl_uint dimensions, const std::size_t* offset,
                               const std::size_t* global, const std::size_t* local, auto... rest) {
  const cl_int code = call.forward(function, handle, queue, properties, kernel, dimensions, offset,
                                   global, local, rest...);
  if (code != CL_SUCCESS) return code;
  const std::string name = kernel_of(kernel)->name;
  const std::lock_guard lock(state().mutex);
  CommandBuffer& buffer = state().command_buffers[handle];
  buffer.kernels.insert(name);
  buffer.ranges = ++buffer.launches == 1 ? ranges_of(dimensions, offset, global, local) : Ranges{};
  return code;
};

constexpr auto finalize = [](Call& call, auto function, cl_command_buffer_khr handle) {
  call.record(Action::other);
  return call.forward(function, handle);
};

CommandKind& kind_of_buffer(const CommandBuffer& buffer, std::uint8_t device) {
  std::string name;
  for (const std::string& kernel : buffer.kernels) name += (name.empty() ? "" : " + ") + kernel;
  if (buffer.launches > 1) name += " (command buffer)";
  std::unique_lock lock(state().mutex);
  CommandKinds& kinds = state().launch_kinds[{0, name}];
  lock.unlock();
  return kind_among(kinds, device, buffer.ranges, [&](KindNote& note) {
    copy_text(name, note.kernel);
    note.is_command_buffer = true;
  });
}

constexpr auto enqueue_command_buffer = [](Call& call, auto function, cl_uint queue_count,
                                           cl_command_queue* queues, cl_command_buffer_khr handle,
                                           cl_uint count, const cl_event* list, cl_event* event) {
  std::unique_lock lock(state().mutex);
  const CommandBuffer buffer = state().command_buffers[handle];
  lock.unlock();
  forget_all_contents();
  const auto queue = queue_of(queue_count > 0 && queues != nullptr ? queues[0] : buffer.queue);
  Command command(call, buffer.launches > 0 ? Action::launch : Action::device_copy, queue,
                  {count, list, event});
  command.record.flags |= flag::batch;
  command.time();
  if (buffer.launches > 0) {
    command.pending.kind = &kind_of_buffer(buffer, queue->device);
    command.record.subject = command.pending.kind->number;
    command.record.amount = work_items_of(buffer.ranges);
  }
  return command.enqueued(
      call.forward(function, queue_count, queues, handle, count, list, command.event()));
};

}  // namespace

void hook_command_buffers() {
  HOOK_EXTENSION(clCreateCommandBufferKHR, make_command_buffer);
  HOOK_EXTENSION(clCommandNDRangeKernelKHR, add_launch);
  HOOK_EXTENSION(clFinalizeCommandBufferKHR, finalize);
  HOOK_EXTENSION(clEnqueueCommandBufferKHR, enqueue_command_buffer);
}

}  // namespace clcompare::layer
