#pragma once

#include "simulate/memory_watch.hpp"

namespace clcompare::simulate {

/// Follows the barriers, fences, copies and waits of one work-group.
class GroupCalls {
 public:
  GroupCalls(const KernelCode& code, MemoryWatch& watch) : code_(code), watch_(watch) {}

  /// For a warp that has just run a stretch with a MemoryStep. `item` is one of its busy lanes.
  void note(std::size_t stretch, int warp, const oclgrind::WorkItem& item);

  /// Lets the group go on from the barrier or the wait at which it stands.
  void pass_meeting(oclgrind::WorkGroup& group);

  void end_group();

 private:
  const KernelCode& code_;
  MemoryWatch& watch_;
  bool is_at_barrier_ = false;
  std::uint64_t fences_ = 0;  ///< the flags since the last barrier
  std::vector<GroupCopy> pending_;
  std::vector<std::uint64_t> awaited_;  ///< events
  std::size_t copies_begun_ = 0;
  std::map<int, std::size_t> copies_of_warp_;
};

}  // namespace clcompare::simulate
