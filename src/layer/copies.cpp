// Copies between the host and the device, and maps.

#include "layer/copies.hpp"

#include <utility>

#include "layer/contents.hpp"

namespace clcompare::layer {
namespace {

/// To follow a readback that does not block takes an event, which a small one is not worth.
constexpr std::uint64_t smallest_followed_bytes = 65536;

bool is_in_mapping(const void* address) {
  const auto after = state().mappings.upper_bound(address);
  if (after == state().mappings.begin()) return false;
  const auto& [start, mapping] = *std::prev(after);
  return address < static_cast<const char*>(start) + mapping.bytes;
}

bool is_for_writing(cl_map_flags flags) {
  return (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
}

/// `enqueue` makes the program's call, with the place for an event that it is given.
cl_int record_copy(Call& call, Action action, const HostCopy& copy, const void* host,
                   cl_bool is_blocking, const Events& events, auto enqueue) {
  const auto memory = memory_of(copy.handle);
  const UploadedBytes uploaded =
      action == Action::upload ? note_upload(call, memory, copy) : UploadedBytes();
  Command command(call, action, queue_of(copy.queue), events);
  Record& record = command.record;
  record.hash = uploaded.hash;
  if (uploaded.are_held) record.flags |= flag::held;
  describe_copy(command, *memory, copy.host.size(), is_blocking, host);
  std::unique_lock lock(state().mutex);
  const std::uint64_t version = memory->version;
  lock.unlock();

  const bool arrives_later = action == Action::readback && is_blocking == CL_FALSE;
  if (arrives_later)
    command.will_write(host, copy.host.start == nullptr ? UINT64_MAX : copy.host.extent());
  if (arrives_later && copy.host.size() >= smallest_followed_bytes) {
    command.pending.when_done = [=, &record] {
      // By now the program, or another readback, may have changed the bytes.
      if (state().learns_of_ends_first || is_yet_to_arrive(host, copy.host.extent())) return;
      record.hash = hash_of_past_copy(copy.host, memory->context);
      note_readback(*memory, copy, version, record.hash);
    };
  }
  const cl_int code = command.enqueued(enqueue(command.event()));
  if (code != CL_SUCCESS && action == Action::upload) forget_contents(copy.handle);
  if (code == CL_SUCCESS && action == Action::readback && is_blocking != CL_FALSE) {
    record.hash = hash_of_copy(copy.host, memory->context);
    note_readback(*memory, copy, version, record.hash);
  }
  return code;
}

/// An upload's pointer is to const.
template <typename Pointer>
constexpr Action direction = std::is_same_v<Pointer, void*> ? Action::readback : Action::upload;

template <auto entry>
constexpr auto copy_buffer = [](Call& call, cl_command_queue queue, cl_mem handle,
                                cl_bool is_blocking, std::size_t offset, std::size_t size,
                                auto host, cl_uint count, const cl_event* list, cl_event* event) {
  // The driver refuses a copy beyond the buffer, and so never reads that much of the host's bytes.
  const std::uint64_t room = memory_of(handle)->bytes;
  const bool fits = offset <= room && size <= room - offset;
  return record_copy(call, direction<decltype(host)>,
                     {queue, handle, offset, {fits ? host : nullptr, size}}, host, is_blocking,
                     {count, list, event}, [&](cl_event* place) {
                       return call.forward(driver.*entry, queue, handle, is_blocking, offset, size,
                                           host, count, list, place);
                     });
};

template <auto entry>
constexpr auto copy_image = [](Call& call, cl_command_queue queue, cl_mem handle,
                               cl_bool is_blocking, const std::size_t* origin,
                               const std::size_t* region, std::size_t row_pitch,
                               std::size_t slice_pitch, auto host, cl_uint count,
                               const cl_event* list, cl_event* event) {
  const auto memory = memory_of(handle);
  HostCopy copy{queue, handle};
  if (origin != nullptr && region != nullptr) {
    const std::uint64_t row_bytes = region[0] * memory->pixel_bytes;
    copy.place = origin[0] + (origin[1] << 20U) + (origin[2] << 40U);
    copy.host = {host, row_bytes, region[1] * region[2], row_pitch == 0 ? row_bytes : row_pitch};
    if (slice_pitch != 0 || copy.host.size() > memory->bytes) copy.host.start = nullptr;
  }
  return record_copy(call, direction<decltype(host)>, copy, host, is_blocking, {count, list, event},
                     [&](cl_event* place) {
                       return call.forward(driver.*entry, queue, handle, is_blocking, origin,
                                           region, row_pitch, slice_pitch, host, count, list,
                                           place);
                     });
};

template <auto entry>
constexpr auto copy_rectangle =
    [](Call& call, cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
       const std::size_t* origin, const std::size_t* host_origin, const std::size_t* region,
       std::size_t row_pitch, std::size_t slice_pitch, std::size_t host_row_pitch,
       std::size_t host_slice_pitch, auto host, cl_uint count, const cl_event* list,
       cl_event* event) {
      return record_copy(
          call, direction<decltype(host)>, {queue, handle, 0, {nullptr, volume_of(region)}}, host,
          is_blocking, {count, list, event}, [&](cl_event* place) {
            return call.forward(driver.*entry, queue, handle, is_blocking, origin, host_origin,
                                region, row_pitch, slice_pitch, host_row_pitch, host_slice_pitch,
                                host, count, list, place);
          });
    };

void* record_map(Call& call, cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                 cl_map_flags flags, std::uint64_t bytes, const Events& events, auto enqueue) {
  Command command = begin_map(call, queue, *memory_of(handle), is_blocking, flags, bytes, events);
  if (is_for_writing(flags)) forget_contents(handle);
  void* address = enqueue(command.event());
  end_map(command, address, flags, bytes);
  return address;
}

void* map_buffer(Call& call, cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                 cl_map_flags flags, std::size_t offset, std::size_t size, cl_uint count,
                 const cl_event* list, cl_event* event, cl_int* error) {
  return record_map(call, queue, handle, is_blocking, flags, size, {count, list, event},
                    [&](cl_event* place) {
                      return call.forward(driver.clEnqueueMapBuffer, queue, handle, is_blocking,
                                          flags, offset, size, count, list, place, error);
                    });
}

void* map_image(Call& call, cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                cl_map_flags flags, const std::size_t* origin, const std::size_t* region,
                std::size_t* row_pitch, std::size_t* slice_pitch, cl_uint count,
                const cl_event* list, cl_event* event, cl_int* error) {
  const std::uint64_t bytes = volume_of(region) * memory_of(handle)->pixel_bytes;
  return record_map(
      call, queue, handle, is_blocking, flags, bytes, {count, list, event}, [&](cl_event* place) {
        return call.forward(driver.clEnqueueMapImage, queue, handle, is_blocking, flags, origin,
                            region, row_pitch, slice_pitch, count, list, place, error);
      });
}

cl_int unmap(Call& call, cl_command_queue queue, cl_mem handle, void* address, cl_uint count,
             const cl_event* list, cl_event* event) {
  Command command = begin_unmap(call, queue, *memory_of(handle), address, {count, list, event});
  return command.enqueued(call.forward(driver.clEnqueueUnmapMemObject, queue, handle, address,
                                       count, list, command.event()));
}

}  // namespace

void describe_copy(Command& command, Memory& memory, std::uint64_t bytes, cl_bool is_blocking,
                   const void* host) {
  Record& record = command.record;
  record.subject = memory.number;
  record.amount = bytes;
  if (is_blocking != CL_FALSE) record.flags |= flag::blocking;
  command.time_as_copy();
  const std::lock_guard lock(state().mutex);
  if (is_in_mapping(host)) record.flags |= flag::pinned;
  if (note_use(memory)) record.flags |= flag::first_use;
}

Command begin_map(Call& call, cl_command_queue queue, Memory& memory, cl_bool is_blocking,
                  cl_map_flags flags, std::uint64_t bytes, const Events& events) {
  const bool moves_nothing = (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
  Command command(call, Action::readback, queue_of(queue), events);
  command.record.flags |= flag::mapped;
  describe_copy(command, memory, moves_nothing ? 0 : bytes, is_blocking, nullptr);
  return command;
}

void end_map(Command& command, const void* address, cl_map_flags flags, std::uint64_t bytes) {
  if (address == nullptr) return;
  if ((command.record.flags & flag::blocking) == 0) command.will_write(address, bytes);
  command.enqueued(CL_SUCCESS);
  const std::lock_guard lock(state().mutex);
  state().mappings.emplace(address, Mapping{bytes, is_for_writing(flags)});
}

Command begin_unmap(Call& call, cl_command_queue queue, Memory& memory, const void* address,
                    const Events& events) {
  std::unique_lock lock(state().mutex);
  const auto entry = state().mappings.extract(address);
  lock.unlock();
  Command command(call, Action::upload, queue_of(queue), events);
  command.record.flags |= flag::mapped;
  describe_copy(command, memory, entry && entry.mapped().is_for_writing ? entry.mapped().bytes : 0,
                CL_FALSE, nullptr);
  return command;
}

void hook_copies() {
  HOOK_EACH(clEnqueueReadBuffer, copy_buffer);
  HOOK_EACH(clEnqueueWriteBuffer, copy_buffer);
  HOOK_EACH(clEnqueueReadImage, copy_image);
  HOOK_EACH(clEnqueueWriteImage, copy_image);
  HOOK_EACH(clEnqueueReadBufferRect, copy_rectangle);
  HOOK_EACH(clEnqueueWriteBufferRect, copy_rectangle);
  HOOK(clEnqueueMapBuffer, map_buffer);
  HOOK(clEnqueueMapImage, map_image);
  HOOK(clEnqueueUnmapMemObject, unmap);
}

}  // namespace clcompare::layer
