// Every queue gets profiling, and a program that did not ask for it is not shown it.

#include <algorithm>

#include "layer/command.hpp"
#include "layer/extensions.hpp"

namespace clcompare::layer {
namespace {

std::shared_ptr<Queue> add_queue(cl_command_queue handle, bool hides_profiling) {
  const auto query = driver.clGetCommandQueueInfo;
  const auto bits = info<cl_command_queue_properties>(query, handle, CL_QUEUE_PROPERTIES);
  auto queue = std::make_shared<Queue>();
  queue->device = device_number(info<cl_device_id>(query, handle, CL_QUEUE_DEVICE));
  queue->is_out_of_order = (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  queue->hides_profiling = hides_profiling;
  const std::lock_guard lock(state().mutex);
  queue->number = state().last_queue_number++;
  return state().queues[handle] = queue;
}

cl_command_queue make_queue(Call& call, cl_context context, cl_device_id device,
                            cl_command_queue_properties bits, cl_int* error) {
  Record& record = call.record(Action::keep_context);
  cl_command_queue handle = call.forward(driver.clCreateCommandQueue, context, device,
                                         bits | CL_QUEUE_PROFILING_ENABLE, error);
  if (handle != nullptr)
    record.device = add_queue(handle, (bits & CL_QUEUE_PROFILING_ENABLE) == 0)->device;
  return handle;
}

constexpr auto make_queue_with_properties = [](Call& call, auto function, cl_context context,
                                               cl_device_id device, const cl_queue_properties* list,
                                               cl_int* error) {
  std::vector<cl_queue_properties> given;
  std::vector<cl_queue_properties> passed{CL_QUEUE_PROPERTIES, 0};
  for (; list != nullptr && *list != 0; list += 2) {
    given.insert(given.end(), list, list + 2);
    if (*list == CL_QUEUE_PROPERTIES) passed[1] = list[1];
    if (*list != CL_QUEUE_PROPERTIES) passed.insert(passed.end(), list, list + 2);
  }
  if (list != nullptr) given.push_back(0);
  passed.push_back(0);
  const bool adds_profiling = (passed[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
  if (adds_profiling) passed[1] |= CL_QUEUE_PROFILING_ENABLE;

  Record& record = call.record(Action::keep_context);
  cl_command_queue handle =
      call.forward(function, context, device, adds_profiling ? passed.data() : given.data(), error);
  if (handle == nullptr) return handle;
  const auto queue = add_queue(handle, adds_profiling);
  queue->properties = std::move(given);
  record.device = queue->device;
  return handle;
};

cl_int retain_queue(Call& call, cl_command_queue handle) {
  if (const auto queue = find_object(state().queues, handle)) ++queue->references;
  return call.forward(driver.clRetainCommandQueue, handle);
}

/// The Queue stays, since the program may yet ask about its events.
cl_int release_queue(Call& call, cl_command_queue handle) {
  const auto queue = find_object(state().queues, handle);
  if (queue && --queue->references == 0) {
    collect_finished_commands();
    call.record(Action::keep_context).device = queue->device;
  }
  return call.forward(driver.clReleaseCommandQueue, handle);
}

cl_int get_queue_info(Call& call, cl_command_queue handle, cl_command_queue_info name,
                      std::size_t size, void* value, std::size_t* size_out) {
  const auto query = driver.clGetCommandQueueInfo;
  const auto queue = find_object(state().queues, handle);
  if (!queue || !queue->hides_profiling)
    return call.forward(query, handle, name, size, value, size_out);
  if (name != CL_QUEUE_PROPERTIES_ARRAY) {
    const cl_int code = call.forward(query, handle, name, size, value, size_out);
    if (code == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && value != nullptr)
      *static_cast<cl_command_queue_properties*>(value) &= ~CL_QUEUE_PROFILING_ENABLE;
    return code;
  }
  std::size_t given_bytes = 0;
  const cl_int code = call.forward(query, handle, name, 0, nullptr, &given_bytes);
  if (code != CL_SUCCESS) return code;
  given_bytes = queue->properties.size() * sizeof(cl_queue_properties);
  if (value != nullptr && size < given_bytes) return CL_INVALID_VALUE;
  if (value != nullptr)
    std::ranges::copy(queue->properties, static_cast<cl_queue_properties*>(value));
  if (size_out != nullptr) *size_out = given_bytes;
  return CL_SUCCESS;
}

cl_int get_profiling_info(Call& call, cl_event event, cl_profiling_info name, std::size_t size,
                          void* value, std::size_t* size_out) {
  const auto queue = find_object(
      state().queues, info<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
  if (queue && queue->hides_profiling)
    return call.forward([] { return CL_PROFILING_INFO_NOT_AVAILABLE; });
  return call.forward(driver.clGetEventProfilingInfo, event, name, size, value, size_out);
}

}  // namespace

std::shared_ptr<Queue> queue_of(cl_command_queue handle) {
  if (handle == nullptr) return std::make_shared<Queue>();
  const auto known = find_object(state().queues, handle);
  return known ? known : add_queue(handle, false);
}

void hook_queues() {
  HOOK(clCreateCommandQueue, make_queue);
  HOOK_WITH_FUNCTION(clCreateCommandQueueWithProperties, make_queue_with_properties);
  HOOK_EXTENSION(clCreateCommandQueueWithPropertiesKHR, make_queue_with_properties);
  HOOK(clRetainCommandQueue, retain_queue);
  HOOK(clReleaseCommandQueue, release_queue);
  HOOK(clGetCommandQueueInfo, get_queue_info);
  HOOK(clGetEventProfilingInfo, get_profiling_info);
}

}  // namespace clcompare::layer
