// Saves what a program reads back. The layer makes the same read itself, just before the program's,
// so it does not matter when the program's bytes arrive, or what the program does with them.

#include <cstdlib>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "layer/callbacks.hpp"
#include "layer/command.hpp"
#include "layer/disk_room.hpp"
#include "layer/hashes.hpp"
#include "layer/origins.hpp"
#include "layer/wrapping.hpp"

namespace clcompare::layer {
namespace {

constexpr std::uint64_t read_part_bytes = 16U << 20U;

struct ReadbackTotals {
  const State* of_process = nullptr;
  std::uint64_t count = 0;
  std::uint64_t saved_bytes = 0;
};

/// Gives the readback its place in the file, and as much room as is left.
bool reserve_room(ReadbackNote& note) {
  static ReadbackTotals totals;
  const std::lock_guard lock(state().mutex);
  if (totals.of_process != &state()) totals = {&state()};
  if (++totals.count > most_readbacks + 1) return false;
  note.was_missed |= totals.count > most_readbacks;
  if (note.was_missed) return true;
  rlimit file_limit{};
  getrlimit(RLIMIT_FSIZE, &file_limit);  // A write beyond it would kill the program.
  const std::string path = readback_path();
  const auto room =
      std::min<std::uint64_t>({most_saved_bytes, file_limit.rlim_cur,
                               static_cast<std::uint64_t>(allowed_bytes(
                                   path.substr(0, path.rfind('/')), totals.saved_bytes))});
  note.place = totals.saved_bytes;
  note.saved_bytes = std::min(note.bytes, room - std::min(room, note.place));
  totals.saved_bytes += note.saved_bytes;
  return true;
}

void save_part(ReadbackNote& note, std::uint64_t done, std::string_view part) {
  note.hash = hash_of(part, note.hash);
  if (done >= note.saved_bytes) return;
  part = part.substr(0, note.saved_bytes - done);
  const int file = open((readback_path() + ".data").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (pwrite(file, part.data(), part.size(), note.place + done) != std::ssize(part))
    note.saved_bytes = done;
  close(file);
}

/// A command can be held up by a user event or a callback, which may wait for this very thread.
bool may_wait_for_readback(cl_bool is_blocking) {
  if (is_blocking != CL_FALSE) return true;
  if (is_any_callback_running() || state().learns_of_ends_first) return false;
  const std::lock_guard lock(state().mutex);
  return state().open_user_events.empty();
}

struct Readback {
  Memory& memory;
  cl_bool is_blocking;
  std::uint64_t offset_bytes;
  std::uint64_t bytes;
  bool is_in_one_piece = false;
  cl_image_format format{};
};

/// Reads so many bytes from so far into the readback, and waits for them.
using ReadBytes = std::function<cl_int(std::uint64_t done, std::uint64_t size, char* to)>;

void save_readback(const Readback& readback, const ReadBytes& read) {
  const auto origin = origin_of(readback.memory);
  if (!origin || readback.bytes == 0 || readback.bytes > readback.memory.bytes) return;
  const int programs_errno = errno;
  ReadbackNote note{.kernel = origin->kernel,
                    .argument = origin->argument,
                    .ancestors = origin->ancestors,
                    .offset_bytes = readback.offset_bytes,
                    .bytes = readback.bytes,
                    .channel_order = readback.format.image_channel_order,
                    .channel_type = readback.format.image_channel_data_type,
                    .was_missed = !may_wait_for_readback(readback.is_blocking) ||
                                  (readback.is_in_one_piece && readback.bytes > most_saved_bytes)};
  if (!reserve_room(note)) return;
  std::string part;
  for (std::uint64_t done = 0; done < note.bytes && !note.was_missed; done += part.size()) {
    part.resize(readback.is_in_one_piece ? note.bytes
                                         : std::min(read_part_bytes, note.bytes - done));
    note.was_missed = read(done, part.size(), part.data()) != CL_SUCCESS;
    for (std::uint64_t from = 0; from < part.size(); from += read_part_bytes)
      save_part(note, done + from, std::string_view(part).substr(from, read_part_bytes));
  }
  append_to_file(readback_path() + ".readbacks", bytes_of(note));
  errno = programs_errno;
}

void save_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, std::size_t offset,
                 std::size_t size, cl_uint count, const cl_event* list) {
  save_readback({*memory_of(handle), is_blocking, offset, size},
                [&](std::uint64_t done, std::uint64_t part, char* to) {
                  return driver.clEnqueueReadBuffer(queue, handle, CL_TRUE, offset + done, part, to,
                                                    count, list, nullptr);
                });
}

void save_image(cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                const std::size_t* origin, const std::size_t* region, cl_uint count,
                const cl_event* list) {
  const auto memory = memory_of(handle);
  if (memory->pixel_bytes == 0) return;
  save_readback({*memory, is_blocking, 0, volume_of(region) * memory->pixel_bytes, true,
                 info<cl_image_format>(driver.clGetImageInfo, handle, CL_IMAGE_FORMAT)},
                [&](std::uint64_t /*done*/, std::uint64_t /*size*/, char* to) {
                  return driver.clEnqueueReadImage(queue, handle, CL_TRUE, origin, region, 0, 0, to,
                                                   count, list, nullptr);
                });
}

void save_shared(cl_command_queue queue, cl_bool is_blocking, const void* address, std::size_t size,
                 cl_uint count, const cl_event* list) {
  const auto [memory, offset] = allocation_holding(address);
  if (!memory || size > memory->bytes - offset) return;
  save_readback({*memory, is_blocking, offset, size}, [&](std::uint64_t done, std::uint64_t part,
                                                          char* to) {
    return driver.clEnqueueSVMMemcpy(queue, CL_TRUE, to, static_cast<const char*>(address) + done,
                                     part, count, list, nullptr);
  });
}

constexpr auto save_and_read_buffer =
    [](auto hook, cl_command_queue queue, cl_mem handle, cl_bool is_blocking, std::size_t offset,
       std::size_t size, void* host, cl_uint count, const cl_event* list, cl_event* event) {
      save_buffer(queue, handle, is_blocking, offset, size, count, list);
      return hook(queue, handle, is_blocking, offset, size, host, count, list, event);
    };

constexpr auto save_and_map_buffer =
    [](auto hook, cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags,
       std::size_t offset, std::size_t size, cl_uint count, const cl_event* list, auto... rest) {
      if ((flags & CL_MAP_READ) != 0)
        save_buffer(queue, handle, is_blocking, offset, size, count, list);
      return hook(queue, handle, is_blocking, flags, offset, size, count, list, rest...);
    };

constexpr auto save_and_read_rectangle = [](auto hook, cl_command_queue queue, cl_mem handle,
                                            cl_bool is_blocking, const std::size_t* origin,
                                            const std::size_t* host_origin,
                                            const std::size_t* region, std::size_t row_pitch,
                                            std::size_t slice_pitch, std::size_t host_row_pitch,
                                            std::size_t host_slice_pitch, void* host, cl_uint count,
                                            const cl_event* list, cl_event* event) {
  const std::array<std::size_t, 3> start{};
  save_readback(
      {*memory_of(handle), is_blocking, origin == nullptr ? 0 : origin[0], volume_of(region), true},
      [&](std::uint64_t /*done*/, std::uint64_t /*size*/, char* to) {
        return driver.clEnqueueReadBufferRect(queue, handle, CL_TRUE, origin, start.data(), region,
                                              row_pitch, slice_pitch, 0, 0, to, count, list,
                                              nullptr);
      });
  return hook(queue, handle, is_blocking, origin, host_origin, region, row_pitch, slice_pitch,
              host_row_pitch, host_slice_pitch, host, count, list, event);
};

constexpr auto save_and_read_image =
    [](auto hook, cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
       const std::size_t* origin, const std::size_t* region, std::size_t row_pitch,
       std::size_t slice_pitch, void* host, cl_uint count, const cl_event* list, cl_event* event) {
      save_image(queue, handle, is_blocking, origin, region, count, list);
      return hook(queue, handle, is_blocking, origin, region, row_pitch, slice_pitch, host, count,
                  list, event);
    };

constexpr auto save_and_map_image =
    [](auto hook, cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags,
       const std::size_t* origin, const std::size_t* region, std::size_t* row_pitch,
       std::size_t* slice_pitch, cl_uint count, const cl_event* list, auto... rest) {
      if ((flags & CL_MAP_READ) != 0)
        save_image(queue, handle, is_blocking, origin, region, count, list);
      return hook(queue, handle, is_blocking, flags, origin, region, row_pitch, slice_pitch, count,
                  list, rest...);
    };

constexpr auto save_and_map_shared = [](auto hook, cl_command_queue queue, cl_bool is_blocking,
                                        cl_map_flags flags, void* address, std::size_t size,
                                        cl_uint count, const cl_event* list, cl_event* event) {
  if ((flags & CL_MAP_READ) != 0) save_shared(queue, is_blocking, address, size, count, list);
  return hook(queue, is_blocking, flags, address, size, count, list, event);
};

constexpr auto save_and_copy_shared = [](auto hook, cl_command_queue queue, cl_bool is_blocking,
                                         void* target, const void* source, std::size_t size,
                                         cl_uint count, const cl_event* list, cl_event* event) {
  const auto to = allocation_holding(target).first;
  const auto from = allocation_holding(source).first;
  if (from && to) note_copy(*from, *to);
  if (from && !to) save_shared(queue, is_blocking, source, size, count, list);
  return hook(queue, is_blocking, target, source, size, count, list, event);
};

/// What no kernel writes, such as a border or a struct's padding, would otherwise differ by chance.
constexpr auto make_zeroed_buffer = [](auto hook, cl_context context, cl_mem_flags flags,
                                       std::size_t size, void* host, cl_int* error) {
  const bool has_data =
      host != nullptr || (flags & CL_MEM_USE_HOST_PTR) != 0 || (flags & CL_MEM_COPY_HOST_PTR) != 0;
  const std::unique_ptr<void, decltype(&std::free)> zeros(
      has_data || size > most_saved_bytes ? nullptr : std::calloc(1, size), std::free);
  return zeros ? hook(context, flags | CL_MEM_COPY_HOST_PTR, size, zeros.get(), error)
               : hook(context, flags, size, host, error);
};

}  // namespace

void wrap_readbacks() {
  if (std::getenv(readback_folder_variable) == nullptr) return;
  wrap_origins();
  WRAP(clCreateBuffer, make_zeroed_buffer);
  WRAP(clEnqueueReadBuffer, save_and_read_buffer);
  WRAP(clEnqueueReadBufferRect, save_and_read_rectangle);
  WRAP(clEnqueueReadImage, save_and_read_image);
  WRAP(clEnqueueMapBuffer, save_and_map_buffer);
  WRAP(clEnqueueMapImage, save_and_map_image);
  WRAP(clEnqueueSVMMap, save_and_map_shared);
  WRAP(clEnqueueSVMMemcpy, save_and_copy_shared);
}

}  // namespace clcompare::layer
