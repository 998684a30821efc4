#include "layer/command.hpp"

#include <algorithm>
#include <bit>
#include <random>

namespace clcompare::layer {
namespace {

// An event costs up to 8 µs. So after the first few commands of a kind, one is timed for each
// 250 µs that they run, and at least one in 64.
constexpr std::int64_t always_timed = 16;
constexpr double run_ns_for_each_event = 250'000;
constexpr double longest_period = 64;
constexpr double period_while_unknown = 8;

thread_local bool is_enqueuing_thread = false;

/// By lot, since a fixed stride could fall in step with the program's loop.
bool is_drawn(const CommandKind& kind) {
  static std::minstd_rand lots;
  const double period =
      kind.timed == 0
          ? period_while_unknown
          : std::min(longest_period, run_ns_for_each_event * kind.timed / kind.timed_ns);
  return lots() * period <= std::minstd_rand::max();
}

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
  const std::lock_guard lock(state().mutex);
  record.flags |= flag::timed;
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
    if (status == CL_COMPLETE && command->kind != nullptr) read_times(*command);
    if (status == CL_COMPLETE && command->when_done) command->when_done();
    driver.clReleaseEvent(command->event);
  }
}

}  // namespace

Command::Command(Call& call, Action action, const std::shared_ptr<Queue>& to_queue,
                 const Events& given)
    : record(call.record(action)), queue(to_queue), programs_event(given.event) {
  is_enqueuing_thread = true;
  record.queue = queue->number;
  record.device = queue->device;
  if (queue->is_out_of_order || given.wait_count > 0) record.flags |= flag::unordered;
  pending.record = &record;
}

void Command::time_as(CommandKind& kind) {
  const std::lock_guard lock(state().mutex);
  const bool is_early = ++kind.count <= always_timed;
  // An event that the program profiles itself is paid for already.
  const bool is_free = programs_event != nullptr && !queue->hides_profiling;
  if (is_early || is_free || is_drawn(kind)) pending.kind = &kind;
  if (!is_early) record.flags |= flag::sampled;
}

void Command::time_as_copy() {
  std::unique_lock lock(state().mutex);
  CommandKind& kind =
      state().copy_kinds[record.action][{record.device, std::bit_width(record.amount), {}}];
  lock.unlock();
  time_as(kind);
}

cl_event* Command::event() {
  const bool is_needed = pending.kind != nullptr || pending.when_done;
  return programs_event == nullptr && is_needed ? &pending.event : programs_event;
}

cl_int Command::enqueued(cl_int code) {
  if (code != CL_SUCCESS) return code;
  if (pending.kind != nullptr || pending.when_done) {
    if (programs_event != nullptr) driver.clRetainEvent(pending.event = *programs_event);
    if ((record.flags & flag::blocking) == 0) collect(queue);
    await(queue, std::move(pending));
  }
  if ((record.flags & flag::blocking) != 0) collect_finished_commands();
  return code;
}

void await(const std::shared_ptr<Queue>& queue, PendingCommand pending) {
  const std::lock_guard lock(state().mutex);
  queue->pending.push_back(std::move(pending));
  state().busy_queues.insert(queue);
}

void collect_finished_commands() {
  std::unique_lock lock(state().mutex);
  const std::vector queues(state().busy_queues.begin(), state().busy_queues.end());
  lock.unlock();
  std::ranges::for_each(queues, collect);
}

bool has_enqueued() { return is_enqueuing_thread; }

}  // namespace clcompare::layer
