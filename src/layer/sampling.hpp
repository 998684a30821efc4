#pragma once

#include "layer/state.hpp"

// Which commands get an event. One costs up to 8 µs, so in a storm of short launches only some can.

namespace clcompare::layer {

/// The first so many of each kind.
inline constexpr std::int64_t always_timed = 16;

/// Decides for a later one, under the state's mutex.
bool draw_for_timing(const CommandKind& kind, std::int64_t now_ns);

}  // namespace clcompare::layer
