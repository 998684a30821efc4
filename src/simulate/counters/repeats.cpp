#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

void RepeatCounter::count(const MemoryRequest& request, Counts& counts) {
  auto& seen = request.kind == UseKind::read ? readers_ : writers_;
  counts.global_accesses = static_cast<double>(request.touches.size());
  for (const Touch& touch : request.touches) {
    Users& users = seen[touch.address];
    const std::uint64_t lane = std::uint64_t{1} << touch.lane;
    if (users.warp < 0) counts.needed_bytes += touch.size_bytes;
    if (users.warp != request.runner.warp) users = {request.runner.warp};
    if ((users.lanes & lane) != 0) ++counts.item_repeats;
    users.lanes |= lane;
  }
}

}  // namespace clcompare::simulate
