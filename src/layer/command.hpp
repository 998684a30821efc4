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

  /// The same for a copy, whose record has its size.
  void time_as_copy();

  /// Where the driver is to put the command's event: the program's own place, if it gave one.
  cl_event* event();

  /// Follows the driver's call. Gives `code` back.
  cl_int enqueued(cl_int code);

  Record& record;
  std::shared_ptr<Queue> queue;
  cl_event* programs_event;
  PendingCommand pending;
};

/// Holds an event of the layer's own until its command is done.
void await(const std::shared_ptr<Queue>& queue, PendingCommand pending);

/// Reads the times of the commands that are done, and lets go of their events.
void collect_finished_commands();

/// Whether this thread has enqueued anything. A driver's thread, in a callback, mostly has not.
bool has_enqueued();

}  // namespace clcompare::layer
