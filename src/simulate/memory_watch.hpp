#pragma once

#include <map>
#include <set>
#include <tuple>

#include "clcompare/simulate/simulator.hpp"
#include "simulate/counters/counters.hpp"
#include "simulate/oclgrind.hpp"
#include "simulate/races.hpp"

namespace clcompare::simulate {

/// Gathers the accesses that Oclgrind reports for single work-items into the requests of warps,
/// has those counted, and notes the faults among them.
class MemoryWatch {
 public:
  struct PlacedUse {
    Place place;
    ArrayUse use;  ///< with no counts
  };

  /// `buffer_at` gives a job's buffer for Oclgrind's number of an allocation.
  MemoryWatch(const Simulation& simulation, const KernelCode& code,
              std::map<std::size_t, std::size_t> buffer_at);

  void begin_group();

  /// `stored` is the new value of a write.
  void note(const oclgrind::Memory& memory, UseKind kind, std::uint64_t address,
            std::size_t size_bytes, const std::uint8_t* stored);

  /// Counts what was noted since the last call, adding to `counts` for each use.
  void count(const Runner& runner, std::size_t stretch, std::vector<Counts>& counts);

  /// The same for the copies that a group makes as a whole, when it waits for them.
  void count_group_copy(const Runner& runner, std::size_t stretch, std::vector<Counts>& counts);

  void add_split_barrier(std::size_t stretch, std::size_t waiting, std::size_t items);

  int lane = 0;  ///< the one that runs now
  bool has_made_up_data =
      false;                    ///< after skipped iterations, faults that hang on data mean nothing
  std::int64_t extra_work = 0;  ///< what data and complaints have cost so far, in instructions
  SegmentCounter segments;
  AtomicCounter atomics;
  PatternCounter patterns;
  std::vector<PlacedUse> uses;
  std::vector<KernelFault> faults;

 private:
  struct Noted {
    Touch touch;
    const oclgrind::Memory* memory;
    UseKind kind;
    bool is_valid;
  };

  std::size_t use_of(std::size_t stretch, MemorySpace space, const Noted& noted);
  void tell_watcher(const MemoryStep& step, const Noted& noted) const;
  void count_request(const MemoryRequest& request, const Noted& first, Counts& sum);
  void add_overrun(const Runner& runner, std::size_t stretch, const Noted& noted);
  void add_race(const DataRace& race, const MemoryRequest& request, const oclgrind::Memory& memory);
  std::string name_item(std::int64_t group, int item) const;

  const Simulation& simulation_;
  const KernelCode& code_;
  std::map<std::size_t, std::size_t> buffer_at_;
  std::set<std::size_t> only_read_;  ///< allocations that no race can be about
  std::vector<Noted> noted_;
  std::map<std::tuple<std::size_t, MemorySpace, UseKind>, std::size_t> use_at_;
  std::set<std::tuple<FaultKind, Place, Place>> known_faults_;
  RepeatCounter repeats_;
  RaceFinder races_;
};

}  // namespace clcompare::simulate
