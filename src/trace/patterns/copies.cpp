#include <unordered_map>
#include <unordered_set>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

constexpr std::uint64_t least_pinnable_bytes = 262144;
constexpr std::size_t most_hashes = 65536;

/// One that a kernel hides would gain nothing from being faster.
bool is_pageable(const Event& event, const Device& device) {
  return event.record.amount >= least_pinnable_bytes && event.is_host_copy() &&
         !device.shares_host_memory && !event.has(layer::flag::pinned | layer::flag::mapped) &&
         event.exposed_s > 0.5 * event.copy_s;
}

/// Each copy counts for one pattern at most, so that the seconds of findings add up.
class CopyCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& device, Patterns& patterns) override {
    const layer::Record& record = event.record;
    if (event.is(layer::Action::launch)) small_since_launch_.clear();
    if (event.is(layer::Action::release_memory)) {
      const auto sent = last_sent_.extract(record.subject);
      if (unwritten_.size() == most_hashes) unwritten_.clear();
      if (sent && event.has(layer::flag::unwritten)) unwritten_.insert(sent.mapped());
    }
    if (event.is(layer::Action::probe) && event.has(layer::flag::held))
      found_held_.insert(record.subject);
    if (!event.is_host_copy() && !event.has(layer::flag::with_data)) return;
    if (count_if_redundant(event, device, patterns)) return;
    if (record.amount < small_copy_bytes && event.is_host_copy()) {
      // One copy each way is needed. To move these bytes within it would take next to nothing.
      if (record.amount > 0 && ++small_since_launch_[record.action] > 1)
        count_one(patterns.small_copies, event.site, event.exposed_s, record.amount);
    } else if (is_pageable(event, device)) {
      count_one(patterns.pageable_copies, event.site, event.exposed_s, record.amount);
    }
  }

 private:
  struct Readback {
    std::uint32_t memory;
    double seconds;
    bool is_pageable;
  };

  bool count_if_redundant(const Event& event, const Device& device, Patterns& patterns) {
    const layer::Record& record = event.record;
    if (record.hash == 0 || record.amount < layer::least_telling_bytes) return false;
    if (event.is(layer::Action::readback)) {
      if (read_.size() == most_hashes) read_.clear();
      read_[record.hash] = {record.subject, event.exposed_s, is_pageable(event, device)};
      return false;
    }
    const bool is_new_memory = last_sent_.insert_or_assign(record.subject, record.hash).second;
    const bool is_held = found_held_.erase(record.subject) > 0 || event.has(layer::flag::held);
    if (const auto read = read_.extract(record.hash);
        read && (is_held || read.mapped().memory != record.subject)) {
      count_one(patterns.returned_uploads, event.site, event.exposed_s + read.mapped().seconds,
                record.amount);
      if (read.mapped().is_pageable)
        take_one(patterns.pageable_copies, read.mapped().seconds, record.amount);
      return true;
    }
    if (!is_held && !(is_new_memory && unwritten_.contains(record.hash))) return false;
    count_one(patterns.resent_uploads, event.site, event.exposed_s, record.amount);
    return true;
  }

  std::map<layer::Action, std::int64_t> small_since_launch_;
  std::unordered_map<std::uint64_t, Readback> read_;            ///< by hash
  std::unordered_map<std::uint32_t, std::uint64_t> last_sent_;  ///< a hash for each memory
  std::unordered_set<std::uint32_t> found_held_;  ///< memory that has the bytes of its next upload
  std::unordered_set<std::uint64_t> unwritten_;   ///< hashes of what released memory still held
};

}  // namespace

std::unique_ptr<PatternCounter> count_copies() { return std::make_unique<CopyCounter>(); }

}  // namespace clcompare
