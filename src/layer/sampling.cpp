#include "layer/sampling.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace clcompare::layer {
namespace {

// A process may have one event for each 250 µs that pass, and save some up. While it has enough,
// every command is timed. The same goes for a kind whose commands run that long.
constexpr double ns_for_each_event = 250'000;
constexpr double most_saved_events = 2000;
constexpr double enough_saved_events = 1000;
constexpr double least_chance = 1.0 / 64;
constexpr double chance_while_unknown = 1.0 / 8;

double saved_events = most_saved_events;
std::int64_t last_draw_ns = 0;

}  // namespace

bool draw_for_timing(const CommandKind& kind, std::int64_t now_ns) {
  const double passed_ns = now_ns - std::exchange(last_draw_ns, now_ns);
  saved_events = std::clamp(saved_events + passed_ns / ns_for_each_event, 0.0, most_saved_events);
  const double chance_by_length =
      kind.timed == 0 ? chance_while_unknown : kind.timed_ns / kind.timed / ns_for_each_event;
  const double chance =
      std::max({saved_events / enough_saved_events, chance_by_length, least_chance});
  // By lot, since a fixed stride could fall in step with the program's loop.
  static std::minstd_rand lots;
  const bool is_drawn = lots() <= chance * std::minstd_rand::max();
  if (is_drawn) --saved_events;
  return is_drawn;
}

}  // namespace clcompare::layer
