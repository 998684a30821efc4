#include "layer/call.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "layer/stacks.hpp"

namespace clcompare::layer {
namespace {

/// The most time that a thread gathers before a record is made only to carry it.
constexpr std::int64_t most_unrecorded_ns = 1'000'000;

struct ThreadTimes {
  std::uint8_t number = 0;
  std::int64_t tallied_ns = 0;
  std::int64_t own_ns = 0;
};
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

void add_to(std::int64_t& total, std::int64_t amount) {
  __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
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
  const std::int64_t taken_ns = end_ns - std::exchange(stamp_ns_, end_ns);
  Tally& tally = state().log.header().tallies[function_];
  add_to(tally.total_ns, taken_ns);
  if (has_failed) add_to(tally.errors, 1);
  if (record_ == nullptr) {
    this_thread.tallied_ns += taken_ns;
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

void Call::end_own_record() { std::exchange(record_, nullptr)->end_ns = stamp_ns_ = now_ns(); }

void Call::own_work(const std::function<void()>& work) {
  Record& record = add_record(Action::own_work, stamp_ns_);
  work();
  record.end_ns = stamp_ns_ = now_ns();
}

}  // namespace clcompare::layer
