#include "trace/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace clcompare {
namespace {

constexpr double least_compiling_s = 0.5e-3;

// A device idles between two commands, for about the first time and seldom for over the second.
constexpr double usual_gap_s = 10e-6;
constexpr double long_gap_s = 30e-6;
constexpr double long_wake_up_s = 1e-3;

double seconds_of(std::int64_t stamp_ns, const ForegroundRun& run) {
  return 1e-9 * (std::clamp(stamp_ns, run.start_ns, run.end_ns) - run.start_ns);
}

struct UntimedCommand {
  std::size_t number;
  double enqueued_s;
  const Durations* durations;  ///< null if none like it was timed
  bool is_launch;
};

struct QueueState {
  double known_end_s = 0;               ///< of the last command or wait whose times are known
  std::vector<UntimedCommand> untimed;  ///< since then
  double free_s = 0;                    ///< after those
};

class Scheduler {
 public:
  Scheduler(const ProcessLog& log, const ForegroundRun& run,
            const std::map<DurationKey, Durations>& durations)
      : log_(log), run_(run), durations_(durations) {}

  void add(const layer::Record& record) {
    const Span call = span_of_call(record, run_);
    const auto has = [&](std::uint16_t flag) { return (record.flags & flag) != 0; };
    if (is_scheduled(record)) {
      add_command(record, call);
    } else if (record.action == layer::Action::wait &&
               !has(layer::flag::unordered | layer::flag::failed) && record.end_ns != 0) {
      fit_untimed(queues_[record.queue], call.end_s, call.begin_s);
    } else if (record.action == layer::Action::barrier) {
      fit_untimed(queues_[record.queue], queues_[record.queue].free_s, HUGE_VAL);
    } else if (record.action == layer::Action::unknown_command) {
      for (auto& [number, queue] : queues_) fit_untimed(queue, queue.free_s, HUGE_VAL);
    }
  }

  Schedule finish() {
    for (auto& [number, queue] : queues_)
      fit_untimed(queue, seconds_of(run_.end_ns, run_), HUGE_VAL);
    std::vector<Span> kernels;
    for (std::size_t i = 0; i < is_launch_.size(); ++i) {
      if (is_launch_[i]) kernels.push_back(schedule_.running[i]);
    }
    for (const auto& [number, overrun] : schedule_.overruns) kernels.push_back(overrun.span);
    schedule_.kernels = SpanUnion(std::move(kernels));
    return std::move(schedule_);
  }

 private:
  void add_command(const layer::Record& record, const Span& call) {
    const auto has = [&](std::uint16_t flag) { return (record.flags & flag) != 0; };
    QueueState& queue = queues_[record.queue];
    const std::size_t number = schedule_.running.size();
    is_launch_.push_back(record.action == layer::Action::launch);
    if (!has(layer::flag::timed | layer::flag::blocking))
      return add_untimed(record, call, number, queue);

    const bool is_on_cpu = log_.device(record.device).type == DeviceType::cpu;
    Span running{call.end_s, call.end_s};
    if (has(layer::flag::timed)) {
      running = {seconds_of(record.start_ns, run_),
                 seconds_of(record.start_ns + static_cast<std::int64_t>(record.device_ns), run_)};
    }
    // A CPU's driver passes a command on as soon as its turn has come.
    const bool has_other_delays = has(layer::flag::unordered | layer::flag::first_launch |
                                      layer::flag::first_use | layer::flag::batch) ||
                                  (has(layer::flag::held_back) && !is_on_cpu) || record.end_ns == 0;
    fit_untimed(queue, running.begin_s, has_other_delays ? HUGE_VAL : call.begin_s);

    const double ready_s =
        std::max(call.begin_s, has(layer::flag::unordered) ? all_free_s_ : queue.free_s);
    if (has(layer::flag::blocking)) {
      running = {std::min(ready_s, call.end_s), call.end_s};
    } else if (has(layer::flag::batch)) {
      running.begin_s = std::min(running.begin_s, ready_s);
    } else if (has(layer::flag::first_launch) && is_on_cpu &&
               running.begin_s - ready_s > least_compiling_s) {
      // CPU runtimes compile a kernel for its work-group size only when it is about to run.
      schedule_.compiling[number] = {ready_s, running.begin_s};
    }
    schedule_.running.push_back(running);
    queue.free_s = queue.known_end_s = running.end_s;
    all_free_s_ = std::max(all_free_s_, running.end_s);
  }

  void add_untimed(const layer::Record& record, const Span& call, std::size_t number,
                   QueueState& queue) {
    const auto known = durations_.find(duration_key(record));
    const Durations* like = known == durations_.end() ? nullptr : &known->second;
    const double begin_s = std::max(call.end_s, queue.free_s);
    queue.free_s = begin_s + (like == nullptr ? 0 : like->untimed_s);
    schedule_.running.push_back({begin_s, queue.free_s});
    queue.untimed.push_back({number, call.begin_s, like, is_launch_.back()});
  }

  /// The queue's untimed commands were done by `done_s`. From `waited_from_s` until then, something
  /// waited for nothing but them.
  void fit_untimed(QueueState& queue, double done_s, double waited_from_s) {
    if (queue.untimed.empty()) return;
    double limit_s = done_s;
    for (auto command = queue.untimed.rbegin(); command != queue.untimed.rend(); ++command) {
      Span& span = schedule_.running[command->number];
      if (span.end_s <= limit_s) break;
      const double earliest_s = std::max(queue.known_end_s, command->enqueued_s);
      span = {std::min(limit_s, std::max(earliest_s, limit_s - span.seconds())), limit_s};
      limit_s = span.begin_s;
    }
    queue.free_s = std::min(queue.free_s, done_s);
    const double from_s = std::max(queue.free_s, waited_from_s);
    const double count = queue.untimed.size();
    if (done_s - from_s > long_wake_up_s + count * long_gap_s &&
        add_overrun(queue.untimed, {from_s + count * usual_gap_s, done_s}))
      queue.free_s = done_s;
    queue.known_end_s = queue.free_s;
    all_free_s_ = std::max(all_free_s_, queue.free_s);
    queue.untimed.clear();
  }

  /// It is of the only kind of launch among them, or of the only one that was ever seen to run
  /// long.
  bool add_overrun(const std::vector<UntimedCommand>& untimed, const Span& span) {
    std::map<const Durations*, std::size_t> suspects;
    for (const UntimedCommand& command : untimed) {
      // The driver gives no times, or the command was never seen to end.
      if (command.durations == nullptr) return false;
      if (command.is_launch) suspects[command.durations] = command.number;
    }
    if (suspects.empty()) return false;
    const auto is_short = [&](const auto& suspect) {
      return suspect.first->longest_s < 0.25 * span.seconds();
    };
    if (!std::ranges::all_of(suspects, is_short)) std::erase_if(suspects, is_short);
    schedule_.overruns[suspects.begin()->second] = {span, suspects.size() == 1};
    return true;
  }

  const ProcessLog& log_;
  const ForegroundRun& run_;
  const std::map<DurationKey, Durations>& durations_;
  Schedule schedule_;
  std::vector<bool> is_launch_;
  std::map<std::uint16_t, QueueState> queues_;
  double all_free_s_ = 0;
};

}  // namespace

Schedule make_schedule(const ProcessLog& log, const ForegroundRun& run,
                       const std::map<DurationKey, Durations>& durations) {
  Scheduler scheduler(log, run, durations);
  RecordReader reader(log);
  while (const layer::Record* record = reader.next()) scheduler.add(*record);
  return scheduler.finish();
}

bool is_scheduled(const layer::Record& record) {
  using enum layer::Action;
  constexpr std::array commands{launch, upload, readback, device_copy, other_command, probe};
  return std::ranges::count(commands, record.action) > 0 &&
         (record.flags & layer::flag::failed) == 0;
}

Span span_of_call(const layer::Record& record, const ForegroundRun& run) {
  // A call that never returned took until the end, unless the program went on without its process.
  const std::int64_t cut_ns = run.exit_code == 0 ? record.begin_ns : run.end_ns;
  return {seconds_of(record.begin_ns, run),
          seconds_of(record.end_ns == 0 ? cut_ns : record.end_ns, run)};
}

}  // namespace clcompare
