#pragma once

#include <map>
#include <set>
#include <tuple>

#include "clcompare/simulate/simulator.hpp"
#include "simulate/faults/races.hpp"
#include "simulate/kernel_code.hpp"
#include "simulate/oclgrind.hpp"

namespace clcompare::simulate {

/// The work-item that runs now, and where.
struct Actor {
  std::int64_t group = 0;
  int warp = 0;  ///< or copying_warp
  int lane = 0;
  std::size_t stretch = 0;
};

/// One work-item's access to memory, just before it is made.
struct Access {
  const oclgrind::Memory& memory;
  UseKind kind;
  std::uint64_t address;
  std::size_t size_bytes;
  const std::uint8_t* stored;  ///< the new value of a write
};

/// Finds the faults in what a launch does, and words the first case of each.
class FaultFinder {
 public:
  /// `buffer_at` gives a job's buffer for Oclgrind's number of an allocation.
  FaultFinder(const Simulation& simulation, const KernelCode& code,
              const std::map<std::size_t, std::size_t>& buffer_at);

  void begin_group();
  void check(const Actor& actor, const Access& access);

  /// `fences` has the barrier's flags, and those of any mem_fence since the last one.
  void pass_barrier(std::uint64_t fences);

  void add_split_barrier(std::size_t stretch, std::size_t waiting, std::size_t items);
  void add_unawaited_copy(std::size_t stretch);

  /// What its records have cost, in instructions. That bounds the memory that they take.
  std::int64_t work() const;

  /// Whether what runs now follows a loop that was shortened, so that some of its values are false.
  bool follows_skip = false;

  /// Whether an overrun or a split barrier was found that a sample of its group cannot miss.
  bool has_plain_fault = false;

  std::vector<KernelFault> faults;

 private:
  bool has_false_values() const { return follows_skip || simulation_.lacks_data; }
  bool is_new(FaultKind kind, const Place& first, const Place& second);
  VisitKind kind_of_visit(const Access& access, const MemoryStep& step) const;
  void look_for_race(const Actor& actor, const Access& access);
  void add_overrun(const Actor& actor, const Access& access);
  void add_race(const Visit& earlier, const Visit& later, const Access& access);
  std::string name_actor(std::int64_t group, int warp, int lane) const;

  const Simulation& simulation_;
  const KernelCode& code_;
  std::set<std::size_t> written_;  ///< the global allocations that the kernel may write
  std::set<std::size_t> varied_;   ///< those whose elements start with different values
  std::set<std::tuple<FaultKind, Place, Place>> known_;
  std::uint32_t barriers_passed_ = 0;
  RaceFinder global_races_;
  RaceFinder local_races_;
};

}  // namespace clcompare::simulate
