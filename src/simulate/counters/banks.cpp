#include <algorithm>

#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

void count_local_passes(const MemoryRequest& request, Counts& counts) {
  counts.local_requests = 1;
  // A warp of 64 lanes is served as two halves, which cannot collide with each other.
  const std::size_t in_first_half =
      std::ranges::count_if(request.touches, [](const Touch& touch) { return touch.lane < 32; });
  for (const auto half :
       {request.touches.first(in_first_half), request.touches.subspan(in_first_half)}) {
    const auto words = blocks_of(half, 4);
    counts.local_passes += bank_passes(words);
    counts.ideal_local_passes += static_cast<double>((words.size() + 31) >> 5U);
  }
}

}  // namespace clcompare::simulate
