#pragma once

#include "layer/call.hpp"

namespace clcompare::layer {

/// The three arguments that every clEnqueue... function has.
struct Events {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

inline std::uint64_t volume_of(const std::size_t* region) {
  return region == nullptr ? 0 : region[0] * region[1] * region[2];
}

/// A command on its way into a queue.
struct Command {
  Command(Call& call, Action action, const std::shared_ptr<Queue>& to_queue, const Events& given);

  /// Has the device's times put into the record, if this command is one of its kind's sample.
  void time_as(CommandKind& kind);

  /// The same for a copy, whose record has its size and flags.
  void time_as_copy();

  /// Has them put there in any case.
  void time();

  /// Notes that the command will write the host's memory from `start` on.
  void will_write(const void* start, std::uint64_t bytes);

  /// Where the driver is to put the command's event: the program's own place, if it gave one.
  cl_event* event();

  /// Follows the driver's call. Gives `code` back.
  cl_int enqueued(cl_int code);

  Record& record;
  std::shared_ptr<Queue> queue;
  cl_event* programs_event;
  PendingCommand pending;
};

/// Enqueues a command of which only the time and a size matter. Its last arguments are its Events.
cl_int enqueue_command(Call& call, Action action, std::uint64_t bytes, auto function,
                       cl_command_queue queue, auto... rest) {
  std::tuple arguments(queue, rest...);
  constexpr std::size_t last = sizeof...(rest);
  Command command(
      call, action, queue_of(queue),
      {std::get<last - 2>(arguments), std::get<last - 1>(arguments), std::get<last>(arguments)});
  command.record.amount = bytes;
  if (bytes == 0) command.time();
  if (bytes > 0) command.time_as_copy();
  std::get<last>(arguments) = command.event();
  return command.enqueued(
      std::apply([&](auto... passed) { return call.forward(function, passed...); }, arguments));
}

template <Action action>
constexpr auto only_time = [](Call& call, auto function, auto... arguments) {
  return enqueue_command(call, action, 0, function, arguments...);
};

/// All that was put into a queue up to that time is done.
void note_finished(const std::shared_ptr<Queue>& queue, std::int64_t until_ns);

/// Whether a command may yet write some of these bytes of the host.
bool is_yet_to_arrive(const void* start, std::uint64_t bytes);

/// Reads the times of the commands that are done, and lets go of their events.
void collect_finished_commands();

/// Whether this thread has enqueued anything. A driver's thread, in a callback, mostly has not.
bool has_enqueued();

}  // namespace clcompare::layer
