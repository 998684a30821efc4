#pragma once

#include <deque>

#include "clcompare/core/foreground.hpp"
#include "trace/durations.hpp"
#include "trace/spans.hpp"

namespace clcompare {

/// The time by which some untimed launches ran longer than those like them.
struct Overrun {
  Span span;
  bool is_of_this_kernel = false;  ///< else it could be that of any of several
};

/// When each command of one process ran. They are numbered in the order of their records.
struct Schedule {
  std::deque<Span> running;
  std::map<std::size_t, Span> compiling;
  std::map<std::size_t, Overrun> overruns;
  SpanUnion kernels;
};

/// A timed command has its own stamps. The others lie between the commands and waits around them in
/// their queue, which also show where they must have taken longer than usual.
Schedule make_schedule(const ProcessLog& log, const ForegroundRun& run,
                       const std::map<DurationKey, Durations>& durations);

/// Whether a record is of a command that went into a queue.
bool is_scheduled(const layer::Record& record);

Span span_of_call(const layer::Record& record, const ForegroundRun& run);

}  // namespace clcompare
