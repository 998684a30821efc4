#include "trace/events.hpp"

#include <algorithm>

namespace clcompare {
namespace {

constexpr double least_compiling_s = 0.5e-3;

}  // namespace

double Event::copy_s() const {
  if (is(layer::Action::allocate)) return call.seconds();
  if (has(layer::flag::blocking)) return running.seconds();
  const double overlap_s =
      std::min(call.end_s, running.end_s) - std::max(call.begin_s, running.begin_s);
  return call.seconds() + running.seconds() - std::max(0.0, overlap_s);
}

EventReader::EventReader(const ProcessLog& log, const ForegroundRun& run)
    : log_(&log), run_(&run), records_(log), durations_(read_durations(log)) {}

double EventReader::seconds_of(std::int64_t stamp_ns) const {
  return 1e-9 * (std::clamp(stamp_ns, run_->start_ns, run_->end_ns) - run_->start_ns);
}

void EventReader::place_command(Event& event) {
  const layer::Record& record = event.record;
  const Span& call = event.call;
  double& free_s = queue_free_s_[record.queue];
  const double ready_s =
      std::max(call.begin_s, event.has(layer::flag::unordered) ? all_free_s_ : free_s);
  if (event.has(layer::flag::blocking)) {
    event.running = {std::min(ready_s, call.end_s), call.end_s};
  } else if (event.has(layer::flag::timed)) {
    event.running = {seconds_of(record.start_ns),
                     seconds_of(record.start_ns + static_cast<std::int64_t>(record.device_ns))};
    // CPU runtimes compile a kernel for its work-group size only when it is about to run.
    if (event.has(layer::flag::first_launch) &&
        log_->device(record.device).type == DeviceType::cpu &&
        event.running.begin_s - ready_s > least_compiling_s)
      event.compiling = {ready_s, event.running.begin_s};
  } else {
    const double wall_s = seconds_of(run_->end_ns);
    const double begin_s = std::max(call.end_s, free_s);
    event.running = {begin_s,
                     std::min(wall_s, begin_s + durations_[duration_key(record)].untimed_s)};
  }
  free_s = event.running.end_s;
  all_free_s_ = std::max(all_free_s_, free_s);
}

std::optional<Event> EventReader::next() {
  const layer::Record* record = records_.next();
  if (record == nullptr) return std::nullopt;
  // A call that never returned took until the end, unless the program went on without its process.
  const std::int64_t cut_ns = run_->exit_code == 0 ? record->begin_ns : run_->end_ns;
  Event event{
      *record,
      {seconds_of(record->begin_ns), seconds_of(record->end_ns == 0 ? cut_ns : record->end_ns)}};
  if (event.is_command() && !event.has(layer::flag::failed)) place_command(event);
  if (event.is(layer::Action::wait) && !event.has(layer::flag::unordered)) {
    double& free_s = queue_free_s_[record->queue];
    free_s = std::min(free_s, event.call.end_s);
  }
  return event;
}

}  // namespace clcompare
