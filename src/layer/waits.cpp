// Waiting, and events.

#include "layer/command.hpp"

namespace clcompare::layer {
namespace {

cl_int finish(Call& call, cl_command_queue handle) {
  const auto queue = queue_of(handle);
  Record& record = call.record(Action::wait);
  record.queue = queue->number;
  record.device = queue->device;
  const cl_int code = call.forward(driver.clFinish, handle);
  if (code == CL_SUCCESS) note_finished(queue, record.begin_ns);
  queue->has_untimed = false;
  collect_finished_commands();
  return code;
}

cl_int wait_for_events(Call& call, cl_uint count, const cl_event* list) {
  call.record(Action::wait).flags |= flag::unordered;
  const cl_int code = call.forward(driver.clWaitForEvents, count, list);
  collect_finished_commands();
  return code;
}

/// Some programs never wait, and ask until a command is done.
cl_int get_event_info(Call& call, cl_event event, cl_event_info name, std::size_t size, void* value,
                      std::size_t* size_out) {
  const cl_int code = call.forward(driver.clGetEventInfo, event, name, size, value, size_out);
  if (code != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || value == nullptr ||
      *static_cast<cl_int*>(value) != CL_COMPLETE)
    return code;
  if (has_enqueued()) collect_finished_commands();
  if (!has_enqueued()) state().learns_of_ends_first = true;
  return code;
}

/// A marker or a barrier, which holds its queue up if it waits for events.
template <auto entry>
constexpr auto hold_up = [](Call& call, cl_command_queue queue, cl_uint count, auto... rest) {
  if (count > 0) {
    const auto held = queue_of(queue);
    held->has_hidden_waits = true;
    call.record(Action::barrier).queue = held->number;
  }
  return call.forward(driver.*entry, queue, count, rest...);
};

cl_event make_user_event(Call& call, cl_context context, cl_int* error) {
  cl_event event = call.forward(driver.clCreateUserEvent, context, error);
  const std::lock_guard lock(state().mutex);
  if (event != nullptr) state().open_user_events.insert(event);
  return event;
}

cl_int set_user_event(Call& call, cl_event event, cl_int status) {
  const cl_int code = call.forward(driver.clSetUserEventStatus, event, status);
  const std::lock_guard lock(state().mutex);
  if (code == CL_SUCCESS) state().open_user_events.erase(event);
  return code;
}

}  // namespace

void hook_waits() {
  HOOK(clFinish, finish);
  HOOK(clWaitForEvents, wait_for_events);
  HOOK(clGetEventInfo, get_event_info);
  HOOK_EACH(clEnqueueMarkerWithWaitList, hold_up);
  HOOK_EACH(clEnqueueBarrierWithWaitList, hold_up);
  HOOK_EACH(clEnqueueWaitForEvents, hold_up);
  HOOK(clCreateUserEvent, make_user_event);
  HOOK(clSetUserEventStatus, set_user_event);
}

}  // namespace clcompare::layer
