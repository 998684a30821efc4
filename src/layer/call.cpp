#include "layer/call.hpp"

#include <algorithm>
#include <atomic>
#include <random>
#include <utility>

#include "layer/stacks.hpp"

namespace clcompare::layer {
namespace {

/// The most time that a thread gathers before a record is made only to carry it.
constexpr std::int64_t most_unrecorded_ns = 1'000'000;

/// A slower call is worth its clock readings, or was interrupted, and so stands for no other.
constexpr std::int64_t longest_standing_ns = 1000;
constexpr std::int64_t always_timed_calls = 2000;
constexpr unsigned most_untimed_calls = 256;

thread_local ThreadTimes this_thread;
std::atomic<unsigned> threads_seen = 0;

std::uint32_t take_ns(std::int64_t& gathered_ns) {
  return std::min<std::int64_t>(std::exchange(gathered_ns, 0), UINT32_MAX);
}

std::uint8_t thread_number() {
  if (this_thread.number == 0) this_thread.number = 1 + threads_seen++ % UINT8_MAX;
  return this_thread.number;
}

Record& add_record(Action action, std::int64_t begin_ns) {
  Record& record = state().log.add_record();
  record = {.action = action,
            .thread = thread_number(),
            .begin_ns = begin_ns,
            .tallied_ns = take_ns(this_thread.tallied_ns),
            .own_ns = take_ns(this_thread.own_ns)};
  return record;
}

std::int64_t clock_reading_ns() {
  constexpr int tries = 16;
  std::int64_t least_ns = INT64_MAX;
  for (int i = 0; i < tries; ++i) {
    const std::int64_t before_ns = now_ns();
    least_ns = std::min(least_ns, now_ns() - before_ns);
  }
  return least_ns;
}

}  // namespace

Call::~Call() {
  const std::int64_t left_ns = now_ns();
  this_thread.own_ns += left_ns - stamp_ns_;
  if (this_thread.own_ns + this_thread.tallied_ns > most_unrecorded_ns)
    add_record(Action::other, left_ns).end_ns = left_ns;
  errno = errno_;
}

Record& Call::record(Action action) {
  if (action != Action::probe) sample_site(function_, thread_number(), stamp_ns_);
  record_ = &add_record(action, stamp_ns_);
  record_->function = function_;
  return *record_;
}

void Call::begin() {
  add_to(state().log.header().tallies[function_].count, 1);
  const std::int64_t begin_ns = now_ns();
  this_thread.own_ns += begin_ns - std::exchange(stamp_ns_, begin_ns);
  if (record_ != nullptr) {
    record_->begin_ns = begin_ns;
    record_->own_ns += take_ns(this_thread.own_ns);
  }
  errno = errno_;
}

void Call::end(bool has_failed) {
  errno_ = errno;
  const std::int64_t end_ns = now_ns();
  driver_ns_ = end_ns - std::exchange(stamp_ns_, end_ns);
  Tally& tally = state().log.header().tallies[function_];
  add_to(tally.total_ns, driver_ns_);
  if (has_failed) add_to(tally.errors, 1);
  if (record_ == nullptr) {
    this_thread.tallied_ns += driver_ns_;
    return;
  }
  record_->end_ns = end_ns;
  if (has_failed) record_->flags |= flag::failed;
}

void Call::fail(cl_int error, const FailureSubject& subject) const {
  sample_failure_site(function_, note_failure(function_, error, subject));
}

std::uintptr_t Call::forward_unknown(const std::function<std::uintptr_t()>& function) {
  begin();
  const std::uintptr_t returned = function();
  end(false);
  return returned;
}

UntimedCalls Call::stand_for_next_calls() const {
  const std::int64_t own_ns = now_ns() - stamp_ns_;
  Tally& tally = state().log.header().tallies[function_];
  if (driver_ns_ + own_ns > longest_standing_ns ||
      __atomic_load_n(&tally.count, __ATOMIC_RELAXED) < always_timed_calls)
    return {};
  static const std::int64_t reading_ns = clock_reading_ns();
  // By lot, since a fixed stride could fall in step with the program's loop.
  thread_local std::minstd_rand lots;
  const UntimedCalls untimed{static_cast<unsigned>(lots() % most_untimed_calls),
                             std::max<std::int64_t>(0, driver_ns_ - reading_ns),
                             std::max<std::int64_t>(0, own_ns - reading_ns), &this_thread};
  add_to(tally.total_ns, untimed.left * untimed.driver_ns);
  return untimed;
}

void Call::end_own_record() { std::exchange(record_, nullptr)->end_ns = stamp_ns_ = now_ns(); }

void Call::own_work(const std::function<void()>& work) {
  Record& record = add_record(Action::own_work, stamp_ns_);
  work();
  record.end_ns = stamp_ns_ = now_ns();
}

}  // namespace clcompare::layer
