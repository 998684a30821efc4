#pragma once

#include <tuple>

#include "trace/process_log.hpp"

namespace clcompare {

/// How long the commands of one kind took on the device, by those of them that were timed.
struct Durations {
  std::int64_t timed = 0;
  double median_s = 0;
  double longest_s = 0;
  double untimed_s =
      0;  ///< what one that was not timed is taken to last, unless it shows to be long
};

/// An action, a device, a launch's kind or the binary logarithm of a copy's size, and whether it
/// maps.
using DurationKey = std::tuple<layer::Action, std::uint8_t, std::uint32_t, bool>;
DurationKey duration_key(const layer::Record& record);

/// An untimed launch that is longer than this delays the next command enough to be seen.
inline constexpr double noticed_launch_s = 2e-3;

std::map<DurationKey, Durations> read_durations(const ProcessLog& log);

}  // namespace clcompare
