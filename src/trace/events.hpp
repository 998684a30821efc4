#pragma once

#include <optional>

#include "clcompare/core/foreground.hpp"
#include "trace/durations.hpp"

namespace clcompare {

/// In seconds since the program was started.
struct Span {
  double begin_s = 0;
  double end_s = 0;
  double seconds() const { return end_s - begin_s; }
};

/// A recorded call, and what the device did for it.
struct Event {
  layer::Record record;
  Span call;
  Span compiling;  ///< what a driver did at a kernel's first launch
  Span running;    ///< on the device; estimated for a command that was not timed

  bool is(layer::Action action) const { return record.action == action; }
  bool has(std::uint16_t flag) const { return (record.flags & flag) != 0; }
  bool is_host_copy() const { return is(layer::Action::upload) || is(layer::Action::readback); }
  bool is_command() const {
    return is_host_copy() || is(layer::Action::launch) || is(layer::Action::device_copy);
  }

  /// What a copy takes, without the commands that it had to wait for.
  double copy_s() const;
};

/// Turns one process's records into events, in their order.
class EventReader {
 public:
  EventReader(const ProcessLog& log, const ForegroundRun& run);

  std::optional<Event> next();
  const std::map<DurationKey, Durations>& durations() const { return durations_; }

 private:
  double seconds_of(std::int64_t stamp_ns) const;
  void place_command(Event& event);

  const ProcessLog* log_;
  const ForegroundRun* run_;
  RecordReader records_;
  std::map<DurationKey, Durations> durations_;
  std::map<std::uint16_t, double> queue_free_s_;
  double all_free_s_ = 0;
};

}  // namespace clcompare
