#include "layer/command.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "layer/sampling.hpp"

namespace clcompare::layer {
namespace {

/// A copy of this size can take as long as a launch that matters.
constexpr std::uint64_t always_timed_bytes = 1U << 20U;
constexpr std::int64_t late_ns = 1'000'000;
constexpr std::size_t most_searched_arrivals = 256;

thread_local bool is_enqueuing_thread = false;

void read_times(const PendingCommand& command) {
  const auto stamp = [&](cl_profiling_info name) {
    return info<std::int64_t>(driver.clGetEventProfilingInfo, command.event, name);
  };
  const std::int64_t queued_ns = stamp(CL_PROFILING_COMMAND_QUEUED);
  const std::int64_t start_ns = stamp(CL_PROFILING_COMMAND_START);
  const std::int64_t taken_ns = stamp(CL_PROFILING_COMMAND_END) - start_ns;
  Record& record = *command.record;
  const std::int64_t since_call_ns = now_ns() - record.begin_ns;
  // Some drivers give no stamps, or made-up ones such as 0, 1, 2 and 3.
  if (queued_ns == 0 || taken_ns < 0 || taken_ns > 2 * since_call_ns) return;
  // The device's clock has another zero. By both clocks, the command was queued during its call.
  record.start_ns = record.begin_ns + std::max<std::int64_t>(0, std::min(start_ns - queued_ns,
                                                                         since_call_ns - taken_ns));
  record.device_ns = taken_ns;
  const bool is_held_back =
      start_ns - queued_ns > late_ns && stamp(CL_PROFILING_COMMAND_SUBMIT) - queued_ns > late_ns;
  const std::lock_guard lock(state().mutex);
  record.flags |= flag::timed | (is_held_back ? flag::held_back : 0);
  ++command.kind->timed;
  command.kind->timed_ns += taken_ns;
}

std::optional<PendingCommand> take_oldest(const std::shared_ptr<Queue>& queue) {
  const std::lock_guard lock(state().mutex);
  if (queue->pending.empty()) {
    state().busy_queues.erase(queue);
    return std::nullopt;
  }
  std::optional oldest = std::move(queue->pending.front());
  queue->pending.pop_front();
  return oldest;
}

void collect(const std::shared_ptr<Queue>& queue) {
  while (auto command = take_oldest(queue)) {
    const auto status =
        info<cl_int>(driver.clGetEventInfo, command->event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status > CL_COMPLETE) {
      const std::lock_guard lock(state().mutex);
      queue->pending.push_front(std::move(*command));
      state().busy_queues.insert(queue);
      return;
    }
    if (status < CL_COMPLETE && command->record->action != Action::probe)
      note_failure(command->record->function, status, {command->kernel});
    note_finished(queue, command->record->begin_ns);
    if (status == CL_COMPLETE && command->kind != nullptr) read_times(*command);
    if (status == CL_COMPLETE && command->when_done) command->when_done();
    driver.clReleaseEvent(command->event);
  }
}

/// A program may learn from a callback that its commands are done, and end with no further call.
void collect_at_exit() {
  if (use_open_loader()) collect_finished_commands();
}

/// Holds an event of the layer's own until its command is done.
void await(const std::shared_ptr<Queue>& queue, PendingCommand pending) {
  // By now the driver has registered its own clean-up, which so comes later.
  static std::once_flag registered;
  std::call_once(registered, [] { std::atexit(collect_at_exit); });
  const std::lock_guard lock(state().mutex);
  queue->pending.push_back(std::move(pending));
  state().busy_queues.insert(queue);
}

/// What an untimed command took is told from when the commands around it ran. That holds only
/// while nothing else can delay them.
bool may_go_untimed(const Command& command) {
  const auto& busy = state().busy_queues;
  return (command.record.flags & flag::unordered) == 0 && !command.queue->has_hidden_waits &&
         !state().has_unknown_commands && busy.size() == busy.count(command.queue);
}

CommandKind& copy_kind_of(const Record& record) {
  const std::lock_guard lock(state().mutex);
  return state()
      .copy_kinds[record.action][{record.device,
                                  static_cast<std::uint64_t>(std::bit_width(record.amount)),
                                  {record.flags & flag::mapped}}];
}

}  // namespace

Command::Command(Call& call, Action action, const std::shared_ptr<Queue>& to_queue,
                 const Events& given)
    : record(call.record(action)), queue(to_queue), programs_event(given.event) {
  is_enqueuing_thread = true;
  record.queue = queue->number;
  record.device = queue->device;
  if (queue->is_out_of_order || given.wait_count > 0) record.flags |= flag::unordered;
  if (given.event != nullptr) record.flags |= flag::gives_event;
  pending.record = &record;
}

void Command::time_as(CommandKind& kind) {
  const std::lock_guard lock(state().mutex);
  const bool is_early = ++kind.count <= always_timed;
  // An event that the program asks for is paid for already.
  if (is_early || programs_event != nullptr || !may_go_untimed(*this) ||
      draw_for_timing(kind, record.begin_ns))
    pending.kind = &kind;
  if (!is_early) record.flags |= flag::sampled;
}

void Command::time_as_copy() {
  const bool is_large = record.amount >= always_timed_bytes;
  // The host's clock times a blocking copy better than an event, which leaves out the staging. The
  // event tells how long the copy waited for untimed commands, and whether a map moved any bytes.
  if ((record.flags & flag::blocking) == 0 || (record.flags & flag::mapped) != 0) {
    time_as(copy_kind_of(record));
    if (is_large) time();
  } else if (is_large && queue->has_untimed) {
    time();
  }
}

void Command::time() { pending.kind = &copy_kind_of(record); }

void Command::will_write(const void* start, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  const std::lock_guard lock(state().mutex);
  queue->arrivals.push_back({record.begin_ns, begin, begin + std::min(bytes, UINTPTR_MAX - begin)});
  state().receiving_queues.insert(queue);
}

cl_event* Command::event() {
  const bool is_needed = pending.kind != nullptr || pending.when_done;
  return programs_event == nullptr && is_needed ? &pending.event : programs_event;
}

cl_int Command::enqueued(cl_int code) {
  if (code != CL_SUCCESS) return code;
  const bool is_blocking = (record.flags & flag::blocking) != 0;
  queue->has_untimed = pending.kind == nullptr && !is_blocking;
  if (pending.kind != nullptr || pending.when_done) {
    if (programs_event != nullptr) driver.clRetainEvent(pending.event = *programs_event);
    if (!is_blocking) collect(queue);
    await(queue, std::move(pending));
  }
  if (is_blocking && !queue->is_out_of_order) note_finished(queue, record.begin_ns);
  if (is_blocking) collect_finished_commands();
  return code;
}

void note_finished(const std::shared_ptr<Queue>& queue, std::int64_t until_ns) {
  const std::lock_guard lock(state().mutex);
  auto& arrivals = queue->arrivals;
  if (arrivals.empty()) return;
  while (!arrivals.empty() && arrivals.front().enqueued_ns <= until_ns) arrivals.pop_front();
  if (arrivals.empty()) state().receiving_queues.erase(queue);
}

bool is_yet_to_arrive(const void* start, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  const auto overlaps = [&](const Arrival& arrival) {
    return arrival.begin < begin + bytes && begin < arrival.end;
  };
  const std::lock_guard lock(state().mutex);
  return std::ranges::any_of(state().receiving_queues, [&](const auto& queue) {
    return queue->arrivals.size() > most_searched_arrivals ||
           std::ranges::any_of(queue->arrivals, overlaps);
  });
}

void collect_finished_commands() {
  std::unique_lock lock(state().mutex);
  const std::vector queues(state().busy_queues.begin(), state().busy_queues.end());
  lock.unlock();
  std::ranges::for_each(queues, collect);
}

bool has_enqueued() { return is_enqueuing_thread; }

}  // namespace clcompare::layer
