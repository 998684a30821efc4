#include "trace/time_sweep.hpp"

#include <algorithm>
#include <cmath>

namespace clcompare {
namespace {

constexpr std::size_t overview_stretches = 100;

/// Threads record their calls a little out of order.
constexpr double lookback_s = 2e-3;

double TimeSplit::*activity_of_call(const Event& event) {
  using enum layer::Action;
  switch (event.record.action) {
    case own_work:  // If that never ended, it was waiting for a kernel that hangs.
      return event.record.end_ns == 0 ? &TimeSplit::waiting_s : &TimeSplit::tracing_s;
    case probe:
      return &TimeSplit::tracing_s;
    case start:
    case make_context:
    case keep_context:
      return &TimeSplit::starting_s;
    case make_program:
    case build:
      return &TimeSplit::building_s;
    case allocate:
    case release_memory:
      return event.has(layer::flag::with_data) ? &TimeSplit::copies_s : &TimeSplit::allocating_s;
    case upload:
    case readback:
    case device_copy:
      if (event.has(layer::flag::blocking)) return &TimeSplit::waiting_s;
      return event.is_host_copy() && !event.maps_in_place ? &TimeSplit::copies_s
                                                          : &TimeSplit::calls_s;
    case wait:
      return &TimeSplit::waiting_s;
    default:
      return &TimeSplit::calls_s;
  }
}

double TimeSplit::*activity_of_command(const Event& event) {
  if (event.is(layer::Action::launch)) return &TimeSplit::kernels_s;
  if (event.is(layer::Action::probe)) return &TimeSplit::tracing_s;
  return event.is_copy() && !event.maps_in_place ? &TimeSplit::copies_s : &TimeSplit::calls_s;
}

}  // namespace

TimeSweep::TimeSweep(double wall_s, std::vector<WatchSample> samples)
    : wall_s_(wall_s), overview_(overview_stretches), samples_(std::move(samples)) {
  going_on_.back() = 1;  // The program's own code is what remains.
}

void TimeSweep::add(double TimeSplit::*activity, const Span& span, Account* account) {
  if (span.seconds() <= 0) return;
  const std::uint8_t place =
      std::ranges::find(activities, activity, &Activity::field) - activities.begin();
  edges_.push({span.begin_s, account, place, 1});
  edges_.push({span.end_s, account, place, -1});
}

void TimeSweep::add(const Event& event, Account* account) {
  // These lie somewhere since the thread's last call, and are put just before this one.
  const double own_from_s = event.call.begin_s - 1e-9 * event.record.own_ns;
  const double tallied_from_s = own_from_s - 1e-9 * event.record.tallied_ns;
  add(&TimeSplit::calls_s, {tallied_from_s, own_from_s});
  add(&TimeSplit::tracing_s, {own_from_s, event.call.begin_s});
  add(activity_of_call(event), event.call);
  add(&TimeSplit::building_s, event.compiling);
  // A copy that never returned may as well be waiting for a kernel that hangs.
  if (event.record.end_ns != 0) add(activity_of_command(event), event.running, account);
  if (const auto& overrun = event.overrun)
    add(&TimeSplit::kernels_s, overrun->span, overrun->is_of_this_kernel ? account : nullptr);
  sweep_to(std::min(tallied_from_s, event.call.begin_s - lookback_s));
}

void TimeSweep::credit_launches(double seconds) {
  for (Account* account : running_)
    account->total_s += seconds / std::ranges::count(running_, account->device, &Account::device);
}

void TimeSweep::count_samples(double until_s, bool is_own_code) {
  for (; next_sample_ < samples_.size() && samples_[next_sample_].time_s < until_s;
       ++next_sample_) {
    if (!is_own_code) continue;
    const WatchSample& sample = samples_[next_sample_];
    sampled_s_ += sample.period_s;
    if (!sample.is_running) sampled_asleep_s_ += sample.period_s;
  }
}

void TimeSweep::credit_until(double time_s) {
  const auto first = std::ranges::find_if(going_on_, [](std::int64_t count) { return count > 0; });
  const auto field = activities.at(first - going_on_.begin()).field;
  credit_launches(std::max(0.0, time_s - swept_s_));
  count_samples(time_s, field == &TimeSplit::own_code_s);
  while (swept_s_ < time_s && stretch_ < overview_.size()) {
    const double stretch_end_s = wall_s_ * (stretch_ + 1) / overview_.size();
    const double until_s = std::min(time_s, stretch_end_s);
    overview_[stretch_].*field += until_s - swept_s_;
    swept_s_ = until_s;
    if (until_s == stretch_end_s) ++stretch_;
  }
}

void TimeSweep::sweep_to(double time_s) {
  for (; !edges_.empty() && edges_.top().time_s <= time_s; edges_.pop()) {
    const Edge& edge = edges_.top();
    credit_until(edge.time_s);
    going_on_[edge.activity] += edge.change;
    if (edge.account == nullptr) continue;
    if (edge.change > 0) running_.push_back(edge.account);
    if (edge.change < 0) running_.erase(std::ranges::find(running_, edge.account));
  }
}

void TimeSweep::finish(Trace& trace) {
  sweep_to(wall_s_);
  credit_until(wall_s_);
  for (TimeSplit& stretch : overview_) {
    for (const Activity& activity : activities) {
      trace.split.*activity.field += stretch.*activity.field;
      stretch.*activity.field =
          std::round(stretch.*activity.field * 1e6) / 1e6;  // for a short file
    }
  }
  trace.overview = overview_;
  if (sampled_s_ > 0) trace.asleep_s = trace.split.own_code_s * sampled_asleep_s_ / sampled_s_;
}

}  // namespace clcompare
