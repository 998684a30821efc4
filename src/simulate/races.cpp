#include "simulate/races.hpp"

#include <algorithm>

namespace clcompare::simulate {
namespace {

bool is_same_item(const Visit& a, const Visit& b) { return a.group == b.group && a.item == b.item; }

bool is_unordered(const Visit& earlier, const Visit& later) {
  if (earlier.group < 0 || (earlier.bytes & later.bytes) == 0) return false;
  if (earlier.group != later.group) return true;
  return earlier.item != later.item && earlier.barriers_passed == later.barriers_passed;
}

std::uint8_t bytes_within(const Touch& touch, std::uint64_t word) {
  const std::uint64_t first = std::max(touch.address, 4 * word) - 4 * word;
  const std::uint64_t end = std::min(touch.address + touch.size_bytes, 4 * word + 4) - 4 * word;
  return (1U << end) - (1U << first);
}

}  // namespace

std::optional<DataRace> RaceFinder::check(const MemoryRequest& request) {
  if (request.kind == UseKind::atomic) return std::nullopt;
  auto& histories = request.space == MemorySpace::local ? local_ : global_;
  const Runner& runner = request.runner;
  const bool writes = request.kind == UseKind::write;
  std::optional<DataRace> race;
  for (const Touch& touch : request.touches) {
    if (writes && !touch.changes_memory) continue;
    for (std::uint64_t word = touch.address / 4; 4 * word < touch.address + touch.size_bytes;
         ++word) {
      const Visit now{runner.group,
                      runner.barriers_passed,
                      runner.warp * runner.lanes + touch.lane,
                      static_cast<std::uint32_t>(request.stretch),
                      bytes_within(touch, word),
                      writes};
      History& history = histories[word];
      for (const Visit& earlier : {history.writer, history.readers[0], history.readers[1]}) {
        if (!race && (writes || earlier.writes) && is_unordered(earlier, now))
          race = {earlier, now, touch.address};
      }
      if (!writes && !is_same_item(history.readers[0], now))
        history.readers[1] = history.readers[0];
      (writes ? history.writer : history.readers[0]) = now;
    }
  }
  return race;
}

}  // namespace clcompare::simulate
