#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

/// A GPU stores word k of all lanes side by side, so lanes at other indices touch other segments.
void count_private_traffic(const MemoryRequest& request, Counts& counts) {
  constexpr std::uint64_t offset_mask = 0xFFFFFFFF;
  std::vector<Touch> interleaved;
  for (const Touch& touch : request.touches) {
    for (std::uint32_t part = 0; part < touch.size_bytes; part += 4) {
      const std::uint64_t word = ((touch.address & offset_mask) + part) / 4;
      interleaved.push_back({4 * (word * request.runner.lanes + touch.lane), 4});
    }
  }
  counts.private_requests = 1;
  counts.private_segments = static_cast<double>(blocks_of(interleaved, segment_bytes).size());
}

}  // namespace clcompare::simulate
