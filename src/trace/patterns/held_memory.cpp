#include <set>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

/// Memory piles up if at least so many passes each left some behind.
constexpr std::size_t least_piling_passes = 20;

/// Follows the memory that a process holds. A pass is what lies between two launches.
class HeldMemoryCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    const layer::Record& record = event.record;
    if (event.is(layer::Action::launch)) {
      ++launches_;
      for (const std::uint32_t number : released_) {
        if (const auto memory = left_behind_.extract(number))
          last_releases_[memory.mapped().bytes] = {number, launches_};
      }
      released_.clear();
    } else if (event.is(layer::Action::allocate) && record.amount > 0) {
      bytes_ += record.amount;
      ++objects_;
      if (bytes_ > patterns.most_memory.bytes) patterns.most_memory = {objects_, bytes_};
      if (event.has(layer::flag::short_lived))
        left_behind_[record.subject] = {event.site, record.amount, launches_};
    } else if (event.is(layer::Action::release_memory) && record.amount > 0) {
      bytes_ -= record.amount;
      --objects_;
      released_.push_back(record.subject);
    }
  }

  void finish(Patterns& patterns) override {
    std::erase_if(left_behind_,
                  [&](const auto& entry) { return awaits_turn(entry.first, entry.second); });
    std::set<std::int64_t> passes;
    std::set<std::uint64_t> sizes;
    for (const auto& [number, memory] : left_behind_) {
      if (memory.pass == 0) continue;
      passes.insert(memory.pass);
      sizes.insert(memory.bytes);
    }
    // A pool, or a network's layers, stops growing once it is full. A ring has only late ones.
    if (passes.size() < least_piling_passes || !is_late(*passes.rbegin()) ||
        *passes.begin() > launches_ / 2)
      return;
    for (const auto& [number, memory] : left_behind_) {
      // What was made before the first launch belongs to the loop only if that makes its like.
      if (sizes.contains(memory.bytes))
        count_one(patterns.leaked_memory, memory.site, 0, memory.bytes);
    }
  }

 private:
  struct Allocation {
    SiteSample site;
    std::uint64_t bytes;
    std::int64_t pass;
  };
  struct Release {
    std::uint32_t number;
    std::int64_t pass;
  };

  bool is_late(std::int64_t pass) const { return pass >= 0.9 * launches_; }

  /// Whether memory of its size was being released to the end, and only memory that is older.
  bool awaits_turn(std::uint32_t number, const Allocation& memory) const {
    const auto last = last_releases_.find(memory.bytes);
    return last != last_releases_.end() && is_late(last->second.pass) &&
           last->second.number < number;
  }

  std::int64_t launches_ = 0;
  std::int64_t bytes_ = 0;
  std::int64_t objects_ = 0;
  std::map<std::uint32_t, Allocation> left_behind_;  ///< still held at the last launch
  std::vector<std::uint32_t> released_;              ///< since then
  std::map<std::uint64_t, Release> last_releases_;   ///< by size
};

}  // namespace

std::unique_ptr<PatternCounter> count_held_memory() {
  return std::make_unique<HeldMemoryCounter>();
}

}  // namespace clcompare
