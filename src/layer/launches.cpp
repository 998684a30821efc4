#include "layer/launches.hpp"

#include <bit>
#include <utility>

#include "layer/capture.hpp"
#include "layer/command.hpp"

namespace clcompare::layer {
namespace {

std::array<std::int64_t, 3> as_range(cl_uint dimensions, const std::size_t* sizes) {
  std::array<std::int64_t, 3> range{};
  for (cl_uint i = 0; sizes != nullptr && i < std::min(dimensions, 3U); ++i) range[i] = sizes[i];
  return range;
}

CommandKind& kind_of(const Launch& launch, std::uint8_t device) {
  return kind_among(*launch.kernel.kinds, device, launch.ranges, [&](KindNote& note) {
    copy_text(launch.kernel.name, note.kernel);
    note.simd_width = info<std::size_t>(
        driver.clGetKernelWorkGroupInfo, launch.handle,
        info<cl_device_id>(driver.clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  });
}

void note_uses(const Kernel& kernel, const CommandKind& kind, Record& record) {
  const std::lock_guard lock(state().mutex);
  state().has_launched_since_allocation = true;
  // A launch that waits for a user event is late for another cause than compiling.
  if (kernel.program->launched_kinds.insert(kind.number).second && state().open_user_events.empty())
    record.flags |= flag::first_launch;
  for (const KernelArgument& argument : kernel.arguments) {
    if (!argument.memory) continue;
    Memory& root = argument.memory->root();
    if (note_use(root)) record.flags |= flag::first_use;
    if (!argument.memory->is_read_only) ++root.version;
  }
}

/// `enqueue` makes the program's call, with the place for an event that it is given.
cl_int record_launch(Call& call, const Launch& launch, auto enqueue) {
  const auto queue = queue_of(launch.queue);
  CommandKind& kind = kind_of(launch, queue->device);
  std::optional<Capture> capture;
  if (is_capturing() && is_due_for_capture(launch.kernel, kind))
    call.own_work([&] { capture = begin_capture(launch, kind); });

  Command command(call, Action::launch, queue, launch.events);
  command.record.subject = kind.number;
  command.record.amount = work_items_of(launch.ranges);
  command.record.hash = launch.kernel.program->number;
  command.pending.kernel = launch.handle;
  command.time_as(kind);
  if (capture) command.pending.kind = &kind;
  note_uses(launch.kernel, kind, command.record);
  const cl_int code = command.enqueued(enqueue(command.event()));
  if (capture && code == CL_SUCCESS)
    call.own_work([&] { end_capture(launch, *capture, command.record); });
  return code;
}

cl_int launch_range(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                    const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                    cl_uint count, const cl_event* list, cl_event* event) {
  const auto enqueue = [&](cl_event* place) {
    return call.forward(driver.clEnqueueNDRangeKernel, queue, handle, dimensions, offset, global,
                        local, count, list, place);
  };
  if (queue == nullptr || handle == nullptr || dimensions > 3) return enqueue(event);
  const Ranges ranges = ranges_of(dimensions, offset, global, local);
  return record_launch(call, {queue, handle, *kernel_of(handle), ranges, {count, list, event}},
                       enqueue);
}

cl_int launch_task(Call& call, cl_command_queue queue, cl_kernel handle, cl_uint count,
                   const cl_event* list, cl_event* event) {
  const auto enqueue = [&](cl_event* place) {
    return call.forward(driver.clEnqueueTask, queue, handle, count, list, place);
  };
  if (queue == nullptr || handle == nullptr) return enqueue(event);
  return record_launch(
      call,
      {queue, handle, *kernel_of(handle), {.global = {1}, .local = {1}}, {count, list, event}},
      enqueue);
}

}  // namespace

Ranges ranges_of(cl_uint dimensions, const std::size_t* offset, const std::size_t* global,
                 const std::size_t* local) {
  return {as_range(dimensions, global), as_range(dimensions, local), as_range(dimensions, offset)};
}

std::uint64_t work_items_of(const Ranges& ranges) {
  return ranges.global[0] * std::max<std::uint64_t>(1, ranges.global[1]) *
         std::max<std::uint64_t>(1, ranges.global[2]);
}

CommandKind& kind_among(CommandKinds& kinds, std::uint8_t device, const Ranges& ranges,
                        const std::function<void(KindNote&)>& describe) {
  std::unique_lock lock(state().mutex);
  const auto [entry, is_new] =
      kinds.try_emplace({device, std::bit_width(work_items_of(ranges)), ranges.local});
  if (!is_new) return entry->second;
  KindNote note{.number = ++state().last_number, .device = device, .ranges = ranges};
  entry->second.number = note.number;
  lock.unlock();
  describe(note);
  state().log.add_note(note);
  return entry->second;
}

void hook_launches() {
  HOOK(clEnqueueNDRangeKernel, launch_range);
  HOOK(clEnqueueTask, launch_task);
}

}  // namespace clcompare::layer
