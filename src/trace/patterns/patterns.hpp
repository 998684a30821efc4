#pragma once

#include <algorithm>
#include <memory>

#include "clcompare/result/trace.hpp"
#include "trace/sites/site_lists.hpp"

namespace clcompare {

/// Follows the successful calls of one process, and counts what a rule may later find fault with.
class PatternCounter {
 public:
  virtual ~PatternCounter() = default;
  virtual void add(const Event& event, const Device& device, Patterns& patterns) = 0;
  virtual void finish(Patterns& /*patterns*/) {}
};

std::unique_ptr<PatternCounter> count_builds();
std::unique_ptr<PatternCounter> count_contexts();
std::unique_ptr<PatternCounter> count_reallocations();
std::unique_ptr<PatternCounter> count_copies();
std::unique_ptr<PatternCounter> count_stalls();
std::unique_ptr<PatternCounter> count_small_reads();
std::unique_ptr<PatternCounter> count_remade_kernels();
std::unique_ptr<PatternCounter> count_held_memory();
std::unique_ptr<PatternCounter> count_given_events();

inline constexpr std::array pattern_counters{
    count_builds,      count_contexts,       count_reallocations, count_copies,      count_stalls,
    count_small_reads, count_remade_kernels, count_held_memory,   count_given_events};

inline void count_one(Pattern& pattern, const SiteSample& site, double seconds,
                      std::int64_t bytes = 0) {
  ++pattern.count;
  pattern.bytes += bytes;
  pattern.seconds += seconds;
  add_site(pattern.sites, site, seconds);
}

inline void take_one(Pattern& pattern, double seconds, std::int64_t bytes) {
  --pattern.count;
  pattern.bytes -= bytes;
  pattern.seconds = std::max(0.0, pattern.seconds - seconds);
}

/// Below this, a copy's time is mostly its fixed cost.
inline constexpr std::uint64_t small_copy_bytes = 32768;

}  // namespace clcompare
