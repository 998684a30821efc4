#include "simulate/group_calls.hpp"

#include <algorithm>
#include <cstring>

namespace clcompare::simulate {
namespace {

std::vector<std::uint64_t> events_at(const oclgrind::Memory& memory, std::uint64_t address,
                                     std::uint64_t count) {
  std::vector<std::uint64_t> events;
  for (; events.size() < count && memory.isAddressValid(address, sizeof(std::uint64_t));
       address += sizeof(std::uint64_t))
    std::memcpy(&events.emplace_back(), memory.getPointer(address), sizeof(std::uint64_t));
  return events;
}

}  // namespace

void GroupCalls::note(std::size_t stretch, int warp, const oclgrind::WorkItem& item) {
  const llvm::Instruction* call = code_.stretches[stretch].last;
  const auto argument = [&](unsigned i) { return item.getOperand(call->getOperand(i)).getUInt(); };
  switch (code_.stretches[stretch].memory->role) {
    case GroupRole::barrier:
      is_at_barrier_ = true;
      [[fallthrough]];
    case GroupRole::fence:
      fences_ |= argument(0);
      break;
    case GroupRole::copy:
      // Every warp makes the call, and the first one begins the copy.
      if (++copies_of_warp_[warp] <= copies_begun_) break;
      ++copies_begun_;
      pending_.push_back({item.getOperand(call).getUInt(), stretch, argument(2)});
      break;
    case GroupRole::wait:
      awaited_ = events_at(*item.getPrivateMemory(), argument(1), argument(0));
      break;
    case GroupRole::none:
      break;
  }
}

void GroupCalls::pass_meeting(oclgrind::WorkGroup& group) {
  std::vector<GroupCopy> copies;
  for (const std::uint64_t event : std::exchange(awaited_, {})) {
    const auto has_event = [&](const GroupCopy& copy) { return copy.event == event; };
    std::ranges::copy_if(pending_, std::back_inserter(copies), has_event);
    std::erase_if(pending_, has_event);
  }
  watch_.expect_copies(std::move(copies));
  group.clearBarrier();
  // A wait orders only the copy, and not what work-items do.
  if (std::exchange(is_at_barrier_, false) && watch_.finder)
    watch_.finder->pass_barrier(std::exchange(fences_, 0));
}

void GroupCalls::end_group() {
  if (!watch_.finder) return;
  for (const GroupCopy& copy : pending_) watch_.finder->add_unawaited_copy(copy.stretch);
}

}  // namespace clcompare::simulate
