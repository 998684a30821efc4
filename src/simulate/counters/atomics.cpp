#include <algorithm>
#include <cstdlib>

#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

void AtomicCounter::count(const MemoryRequest& request, Counts& counts) {
  counts.atomics = static_cast<double>(request.touches.size());
  std::map<std::uint64_t, int> lanes_at;
  for (const Touch& touch : request.touches) {
    int& lanes = lanes_at[touch.address];
    lanes = request.is_merged ? 1 : lanes + 1;
  }
  // Local memory takes all its addresses at once, and global memory those of a segment.
  const bool is_local = request.space == MemorySpace::local;
  std::map<std::uint64_t, int> turns_of;
  for (const auto& [address, lanes] : lanes_at) {
    int& turns = turns_of[is_local ? 0 : address / segment_bytes];
    turns = std::max(turns, lanes);
  }
  const std::int64_t group = request.runner.group;
  for (const auto& [segment, turns] : turns_of) {
    counts.atomic_turns += turns;
    if (is_local) continue;
    const std::uint64_t line = segment * segment_bytes / cache_line_bytes;
    Queue& queue = queues_[request.use].try_emplace(line, Queue{0, group}).first->second;
    queue.turns += turns * request.runner.weight;
    queue.is_shared |= std::abs(group - queue.first_group) > 1;
  }
}

double AtomicCounter::longest_queue(std::size_t use, double scale) const {
  double longest = 0;
  if (const auto lines = queues_.find(use); lines != queues_.end()) {
    for (const auto& [line, queue] : lines->second)
      longest = std::max(longest, queue.turns * (queue.is_shared ? scale : 1));
  }
  return longest;
}

}  // namespace clcompare::simulate
