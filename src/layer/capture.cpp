#include "layer/capture.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "layer/cached_sources.hpp"
#include "layer/callbacks.hpp"
#include "layer/capture_policy.hpp"
#include "layer/capture_reading.hpp"
#include "layer/hashes.hpp"

namespace clcompare::layer {
namespace {

void describe_image(cl_mem image, ArgumentNote& note) {
  const auto format = info<cl_image_format>(driver.clGetImageInfo, image, CL_IMAGE_FORMAT);
  note.image_type = info<cl_mem_object_type>(driver.clGetMemObjectInfo, image, CL_MEM_TYPE);
  note.channel_order = format.image_channel_order;
  note.channel_type = format.image_channel_data_type;
  if (note.image_type != CL_MEM_OBJECT_IMAGE1D && note.image_type != CL_MEM_OBJECT_IMAGE2D &&
      note.image_type != CL_MEM_OBJECT_IMAGE3D)
    throw Obstacle{"it takes an array of images or an image buffer, which a job cannot hold"};
  note.bytes = info<std::size_t>(driver.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
  for (std::size_t i = 0; i < 3; ++i) {  // CL_IMAGE_HEIGHT and CL_IMAGE_DEPTH follow
    note.image_size[i] = std::max<std::size_t>(
        1, info<std::size_t>(driver.clGetImageInfo, image, CL_IMAGE_WIDTH + i));
    note.bytes *= note.image_size[i];
  }
}

ArgumentNote describe_argument(const Kernel& kernel, std::uint32_t index) {
  const KernelArgument& argument = kernel.arguments[index];
  if (argument.kind == ArgumentKind::unset)
    throw Obstacle{"an argument was set by an extension, or not at all"};
  if (argument.kind == ArgumentKind::pointer)
    throw Obstacle{"it takes a pointer to shared virtual memory, which a job cannot hold"};
  ArgumentNote note{
      .kind = argument.kind, .bytes = std::int64_t(argument.size_bytes), .same_as = index};
  std::unique_lock lock(state().mutex);
  if (argument.kind == ArgumentKind::sampler) return state().samplers.at(argument.handle);
  if (!argument.memory) return note;
  if (argument.memory->references == 0)
    throw Obstacle{"the program had released one of its buffers"};
  lock.unlock();
  note.same_as = std::ranges::find(kernel.arguments, argument.memory, &KernelArgument::memory) -
                 kernel.arguments.begin();
  note.bytes = argument.memory->bytes;
  if (argument.kind == ArgumentKind::image)
    describe_image(static_cast<cl_mem>(argument.handle), note);
  return note;
}

bool has_own_memory(const ArgumentNote& note, std::size_t index) {
  return (note.kind == ArgumentKind::buffer || note.kind == ArgumentKind::image) &&
         note.same_as == index;
}

/// In a job, each buffer has bytes of its own.
void refuse_overlaps(const Kernel& kernel) {
  const auto start_of = [](const KernelArgument& argument) {
    return info<std::size_t>(driver.clGetMemObjectInfo, static_cast<cl_mem>(argument.handle),
                             CL_MEM_OFFSET);
  };
  for (const KernelArgument& one : kernel.arguments) {
    for (const KernelArgument& other : kernel.arguments) {
      if (!one.memory || !other.memory || one.memory == other.memory ||
          &one.memory->root() != &other.memory->root() ||
          (one.memory->is_read_only && other.memory->is_read_only))
        continue;
      if (start_of(one) <= start_of(other) && start_of(other) < start_of(one) + one.memory->bytes)
        throw Obstacle{"two of its buffers overlap, which those of a job cannot"};
    }
  }
}

void save(const Capture& capture, const std::string& name, std::string_view bytes) {
  if (!append_to_file(capture.folder + "/" + name, bytes))
    throw Obstacle{"its data could not be written, so the disk may be full"};
}

void save_obstacle(const Capture& capture, const Obstacle& obstacle) {
  mkdir(capture.folder.c_str(), 0700);
  append_to_file(capture.folder + "/problem", obstacle.reason);
  append_to_file(capture.folder + "/launch", bytes_of(capture.note));
}

std::string source_of(const Program& program) {
  return program.is_binary ? source_of_cached(program.binary) : program.source;
}

/// Gives the size of the launch's buffers.
std::uint64_t check_launch(const Launch& launch, Capture& capture) {
  const Program& program = *launch.kernel.program;
  if (program.is_binary && source_of(program).empty())
    throw Obstacle{
        "the program loaded it as a binary, with no source. If that came from a cache, empty the "
        "cache"};
  if (program.is_linked) throw Obstacle{"it was linked from several programs"};
  if (program.has_headers)
    throw Obstacle{"its headers were given to clCompileProgram, and are in no file"};
  for (std::size_t axis = 0; axis < launch.ranges.local.size(); ++axis) {
    if (launch.ranges.local[axis] != 0 &&
        launch.ranges.global[axis] % launch.ranges.local[axis] != 0)
      throw Obstacle{"its work-group size does not divide its range, as that of a job must"};
  }
  if (is_in_callback())
    throw Obstacle{"it was launched from a callback, where to wait for it could hang the program"};
  if (const std::lock_guard lock(state().mutex); !state().open_user_events.empty())
    throw Obstacle{"a user event was open, and to wait for the launch could have hung the program"};
  std::uint64_t bytes = 0;
  for (std::uint32_t i = 0; i < launch.kernel.arguments.size(); ++i) {
    const ArgumentNote& note = capture.arguments.emplace_back(describe_argument(launch.kernel, i));
    if (has_own_memory(note, i)) bytes += note.bytes;
  }
  refuse_overlaps(launch.kernel);
  if (bytes <= capture_settings().limit_bytes) return bytes;
  const std::string mebibytes = std::to_string(((bytes - 1) >> 20U) + 1);
  throw Obstacle{"its buffers hold " + mebibytes +
                 " MiB, which is over the limit. Add --capture-limit " + mebibytes + "Mi"};
}

void save_inputs(const Launch& launch, Capture& capture) {
  const Kernel& kernel = launch.kernel;
  save(capture, "source", source_of(*kernel.program));
  save(capture, "options", kernel.program->options);
  save(capture, "folder", kernel.program->folder);
  save(capture, "arguments", "");
  wait_for_inputs(launch);
  capture.hashes.resize(kernel.arguments.size());
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const ArgumentNote& note = capture.arguments[i];
    save(capture, "arguments", bytes_of(note));
    if (note.kind == ArgumentKind::value)
      save(capture, std::to_string(i) + ".value", kernel.arguments[i].value);
    if (!has_own_memory(note, i)) continue;
    read_contents(launch.queue, kernel.arguments[i], note, [&](std::string_view contents) {
      capture.hashes[i] = hash_of(contents);
      save(capture, std::to_string(i) + ".before", contents);
    });
  }
}

}  // namespace

std::optional<Capture> begin_capture(const Launch& launch, const CommandKind& kind) {
  std::unique_lock lock(state().mutex);
  Capture capture{
      .folder = capture_settings().staging_folder + "/" + state().log.name() + "-" +
                std::to_string(++state().last_number),
      .note = {.kind = kind.number, .ordinal = kind.count + 1, .ranges = launch.ranges}};
  lock.unlock();
  copy_text(state().log.name(), capture.note.log);
  try {
    make_room({capture.folder, &kind, 2 * check_launch(launch, capture)});
    mkdir(capture.folder.c_str(), 0700);
    save_inputs(launch, capture);
    return capture;
  } catch (const Obstacle& obstacle) {
    save_obstacle(capture, obstacle);
  } catch (const std::bad_alloc&) {
    save_obstacle(capture, {"there was no memory for a copy of its buffers"});
  }
  return std::nullopt;
}

void end_capture(const Launch& launch, Capture& capture, const Record& record) {
  try {
    wait_for_queue(launch.queue);
    collect_finished_commands();
    capture.note.device_s = record.device_ns * 1e-9;
    for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
      const ArgumentNote& note = capture.arguments[i];
      if (!has_own_memory(note, i)) continue;
      read_contents(launch.queue, launch.kernel.arguments[i], note, [&](std::string_view contents) {
        if (hash_of(contents) != capture.hashes[i])
          save(capture, std::to_string(i) + ".after", contents);
      });
    }
    save(capture, "launch", bytes_of(capture.note));
  } catch (const Obstacle& obstacle) {
    save_obstacle(capture, obstacle);
  } catch (const std::bad_alloc&) {
    save_obstacle(capture, {"there was no memory for a copy of its buffers"});
  }
}

}  // namespace clcompare::layer
