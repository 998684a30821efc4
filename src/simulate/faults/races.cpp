#include "simulate/faults/races.hpp"

#include <llvm/ADT/STLExtras.h>

namespace clcompare::simulate {
namespace {

bool only_reads(const Visit& visit) {
  return visit.kind == VisitKind::read || visit.kind == VisitKind::peek;
}

bool stores(const Visit& visit) {
  return visit.kind == VisitKind::write || visit.kind == VisitKind::rewrite;
}

/// Whether the outcome depends on which of the two comes first.
bool order_matters(const Visit& a, const Visit& b) {
  const unsigned shared = a.bytes & b.bytes;
  if (shared == 0) return false;
  if (stores(a) && stores(b)) {
    for (unsigned byte = 0; byte < 4; ++byte) {
      if ((shared >> byte & 1) != 0 && ((a.value ^ b.value) >> 8 * byte & 0xff) != 0) return true;
    }
    return false;
  }
  const auto disturbs = [](const Visit& one, const Visit& other) {
    return one.kind == VisitKind::write ||
           (one.kind == VisitKind::atomic && (other.kind == VisitKind::read || stores(other)));
  };
  return disturbs(a, b) || disturbs(b, a);
}

/// Whether two visits are by one warp, with no barrier between.
bool is_same_turn(const Visit& a, const Visit& b) {
  return a.group == b.group && a.warp == b.warp && a.barriers_passed == b.barriers_passed;
}

}  // namespace

bool RaceFinder::is_ordered(const Visit& earlier, const Visit& later) const {
  if (earlier.group != later.group) return false;
  // A copy is noted when the group has waited for it.
  if (earlier.warp == copying_warp) return true;
  if (earlier.warp == later.warp && earlier.lanes == later.lanes) return true;
  // A read is over at any barrier. Only a write needs a fence to be seen.
  return earlier.barriers_passed < (only_reads(earlier) ? later.barriers_passed : fenced_barriers);
}

/// Of each kind of visit it keeps those of the current warp, and the oldest that may still race.
void RaceFinder::remember(Visits& visits, const Visit& now) const {
  bool has_oldest = false;
  bool is_merged = false;
  for (Visit& visit : visits) {
    if (visit.kind != now.kind || visit.bytes != now.bytes) continue;
    if (!is_same_turn(visit, now)) {
      if (is_ordered(visit, now) || std::exchange(has_oldest, true)) visit.lanes = 0;
    } else if (visit.stretch == now.stretch && visit.value == now.value) {
      visit.lanes |= now.lanes;
      is_merged = true;
    } else {
      visit.lanes &= ~now.lanes;
    }
  }
  llvm::erase_if(visits, [](const Visit& visit) { return visit.lanes == 0; });
  if (!is_merged) visits.push_back(now);
}

std::optional<Visit> RaceFinder::visit(std::uint64_t word, const Visit& now) {
  Visits& visits = visits_[word];
  // Whatever could disturb a work-item that reads its own write back races with that write.
  const auto is_own_write = [&](const Visit& earlier) {
    return stores(earlier) && is_same_turn(earlier, now) && (earlier.lanes & now.lanes) != 0 &&
           (now.bytes & ~earlier.bytes) == 0;
  };
  if (only_reads(now) && llvm::any_of(visits, is_own_write)) return std::nullopt;

  std::optional<Visit> rival;
  for (const Visit& earlier : visits) {
    if (!order_matters(earlier, now) || is_ordered(earlier, now)) continue;
    rival = earlier;
    if (earlier.group == now.group && earlier.warp == now.warp) rival->lanes &= ~now.lanes;
    break;
  }
  remember(visits, now);
  return rival;
}

}  // namespace clcompare::simulate
