#include <algorithm>
#include <set>

#include "clcompare/core/page_faults.hpp"
#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

/// Drivers put off most of an allocation until the memory is first used. A GPU's does it within
/// that command's call. In the host's memory it is page faults, spread over commands and kernels.
class ReallocationCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& device, Patterns& patterns) override {
    const layer::Record& record = event.record;
    Pattern& found = patterns.reallocations;
    if (event.is(layer::Action::allocate) && record.amount > 0 && released_[record.amount] > 0) {
      --released_[record.amount];
      remade_.insert(record.subject);
      count_one(found, event.site, event.has(layer::flag::with_data) ? 0 : event.exposed_call_s,
                record.amount);
      if (bytes_ == 0) first_faults_ = record.page_faults;
      last_faults_ = record.page_faults;
      bytes_ += record.amount;
    } else if (event.is(layer::Action::release_memory)) {
      ++released_[record.amount];
      if (remade_.erase(record.subject) == 0) return;
      found.seconds += event.exposed_call_s;
      last_faults_ = record.page_faults;
    } else if (event.is_command()) {
      is_host_memory_ = device.shares_host_memory;
      if (event.has(layer::flag::first_use) && !remade_.empty()) found.seconds += put_off_s(event);
    }
  }

  void finish(Patterns& patterns) override {
    if (bytes_ == 0 || !is_host_memory_) return;
    static const FreshMemoryCost cost = measure_fresh_memory();
    const double faulted_bytes =
        cost.faults_per_byte > 0 ? (last_faults_ - first_faults_) / cost.faults_per_byte : bytes_;
    patterns.reallocations.seconds += cost.s_per_byte * std::clamp(faulted_bytes, 0.0, bytes_);
  }

 private:
  double put_off_s(const Event& event) const {
    return is_host_memory_ || event.is_host_copy() ? 0 : event.exposed_call_s;
  }

  std::map<std::uint64_t, std::int64_t> released_;  ///< how many of each size
  std::set<std::uint32_t> remade_;
  double bytes_ = 0;
  double first_faults_ = 0;
  double last_faults_ = 0;
  bool is_host_memory_ = false;
};

}  // namespace

std::unique_ptr<PatternCounter> count_reallocations() {
  return std::make_unique<ReallocationCounter>();
}

}  // namespace clcompare
