#include <algorithm>

#include "trace/patterns/patterns.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t few_launches = 4;

/// One thread's calls from a launch, through a wait, up to the next launch.
struct Cycle {
  double begin_s = 0;
  std::int64_t launches = 0;
  std::int64_t waits = 0;
  std::int64_t uploads = 0;
  std::int64_t readbacks = 0;
  bool waits_for_map = false;  ///< which is the only way to the data where nothing is copied
  double busy_s = 0;           ///< of the device
  double blocked_s = 0;        ///< of the host
  double apart_s = 0;          ///< in building, allocating and tracing, which have other remedies
  std::vector<std::pair<SiteSample, double>> sampled_waits;  ///< with their seconds
};

/// What the cycle would save if the host did not wait.
double stalled_s(const Cycle& cycle, double end_s) {
  // A program may need what it has read before it can go on, and then only the wake-up can be
  // saved. One that waits after every command has not chosen its waits for that reason.
  const bool waits_for_each = cycle.waits >= cycle.launches + cycle.uploads + cycle.readbacks;
  if (cycle.readbacks > 0 && !waits_for_each) return cycle.blocked_s - cycle.busy_s;
  const double host_s = end_s - cycle.begin_s - cycle.apart_s - cycle.blocked_s;
  return host_s + cycle.blocked_s - std::max(host_s, cycle.busy_s);
}

class StallCounter : public PatternCounter {
 public:
  void add(const Event& event, const Device& /*device*/, Patterns& patterns) override {
    Cycle& cycle = cycles_[event.record.thread];
    cycle.apart_s += 1e-9 * event.record.own_ns;
    if (event.is(layer::Action::launch)) {
      if (cycle.waits > 0 && cycle.launches <= few_launches && !cycle.waits_for_map) {
        count_one(found_, {}, stalled_s(cycle, event.call.begin_s));
        for (const auto& [site, seconds] : cycle.sampled_waits)
          add_site(patterns.stalls.sites, site, seconds);
      }
      if (cycle.waits > 0 || cycle.launches == 0) cycle = {.begin_s = event.call.begin_s};
      ++cycle.launches;
    }
    const bool is_blocking = event.is(layer::Action::wait) || event.has(layer::flag::blocking);
    if (is_blocking && cycle.launches > 0) ++cycle.waits;
    if (is_blocking && cycle.launches > 0 && event.site.weight > 0)
      cycle.sampled_waits.emplace_back(event.site, event.call.seconds());
    if (is_blocking && event.maps_in_place) cycle.waits_for_map = true;
    if (is_blocking) {
      cycle.blocked_s += event.call.seconds();
    } else if (!event.is_command() && !event.is(layer::Action::other)) {
      cycle.apart_s += event.call.seconds();
    }
    if (event.has(layer::flag::with_data)) ++cycle.uploads;
    if (event.is_command()) cycle.busy_s += busy_s(event, cycle);
    if (event.overrun) cycle.busy_s += event.overrun->span.seconds();
    if (event.is(layer::Action::probe)) cycle.busy_s += event.running.seconds();
  }

  void finish(Patterns& patterns) override {
    patterns.stalls.count += found_.count;
    patterns.stalls.seconds += std::max(0.0, found_.seconds);
  }

 private:
  /// The first small copy each way is all waiting. Further ones are a pattern of their own.
  static double busy_s(const Event& event, Cycle& cycle) {
    if (!event.is_host_copy()) return event.running.seconds() + event.compiling.seconds();
    const auto count = ++(event.is(layer::Action::upload) ? cycle.uploads : cycle.readbacks);
    return count == 1 && event.record.amount < small_copy_bytes ? 0 : event.running.seconds();
  }

  std::map<std::uint8_t, Cycle> cycles_;
  Pattern found_;  ///< Estimates for untimed launches err both ways, so only the sum is bounded.
};

}  // namespace

std::unique_ptr<PatternCounter> count_stalls() { return std::make_unique<StallCounter>(); }

}  // namespace clcompare
