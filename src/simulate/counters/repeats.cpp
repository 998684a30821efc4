#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

void RepeatCounter::count(const MemoryRequest& request, Counts& counts) {
  auto& seen = request.kind == UseKind::read ? readers_ : writers_;
  const int warp = request.runner.warp;
  counts.global_accesses = static_cast<double>(request.touches.size());
  // Lanes that share an address within one request get it for the price of one, and repeat nothing.
  for (const Touch& touch : request.touches) {
    const Users users = seen.lookup(touch.address);
    if (users.warp < 0 || request.kind == UseKind::atomic) continue;
    const bool is_own = users.warp == warp && (users.lanes >> touch.lane & 1U) != 0;
    ++(is_own ? counts.item_repeats : counts.group_repeats);
  }
  for (const Touch& touch : request.touches) {
    Users& users = seen[touch.address];
    if (users.warp < 0) counts.needed_bytes += touch.size_bytes;
    if (users.warp != warp) users = {warp};
    users.lanes |= std::uint64_t{1} << touch.lane;
  }
}

}  // namespace clcompare::simulate
