// What the driver does. It enforces the limits that it reports, as hardware would.

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <thread>
#include <utility>

#include <unistd.h>

#include "driver.hpp"

namespace fault_driver {
namespace {

/// After a reset, as on real GPUs, nothing works again in this process.
bool device_lost = false;
std::set<cl_mem> buffers;
std::set<cl_event> failed_events;
std::map<cl_kernel, cl_mem> last_buffer_argument;
std::map<cl_kernel, std::map<cl_uint, double>> link_delays_s;  ///< by argument

bool exceeds(cl_ulong amount, const char* limit_variable) {
  return amount > number_setting(limit_variable).value_or(amount);
}

std::nullptr_t refuse(cl_int* destination, cl_int error) {
  if (destination != nullptr) *destination = error;
  return nullptr;
}

cl_context create_context(const cl_context_properties* properties, cl_uint device_count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* user_data,
                          cl_int* error) {
  const auto fault = setting("FAULT_CONTEXT");
  crash_or_hang(fault);
  if (fault == "error") return refuse(error, CL_DEVICE_NOT_AVAILABLE);
  return pocl.clCreateContext(properties, device_count, devices, notify, user_data, error);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                     cl_int* error) {
  if (exceeds(size, "FAULT_MAX_ALLOCATION_BYTES")) return refuse(error, CL_INVALID_BUFFER_SIZE);
  if (exceeds(size, "FAULT_FREE_BYTES")) return refuse(error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (exceeds(size, "FAULT_FREE_HOST_BYTES")) return refuse(error, CL_OUT_OF_HOST_MEMORY);
  return *buffers.insert(place_buffer(context, flags, size, host, error)).first;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* error) {
  return *buffers.insert(pocl.clCreateSubBuffer(parent, flags, type, region, error)).first;
}

cl_program create_program(cl_context context, cl_uint count, const char** strings,
                          const size_t* lengths, cl_int* error) {
  std::string source;
  if (!setting("FAULT_NO_FP64").empty()) {
    source = "#undef cl_khr_fp64\n";
    const char* refusal =
        setting("FAULT_NO_FP64") == "intel"
            ? R"x(_Pragma("GCC error \"Double type is not supported on this platform.\"") float)x"
            : "double_requires_cl_khr_fp64";
    for (const char* width : {"", "2", "3", "4", "8", "16"}) {
      source.append("#define double").append(width).append(" ").append(refusal).append("\n");
    }
    source += "#line 1\n";
  }
  for (cl_uint i = 0; i < count; ++i) {
    const bool terminated = lengths == nullptr || lengths[i] == 0;
    source += terminated ? std::string(strings[i]) : std::string(strings[i], lengths[i]);
  }
  const char* text = source.c_str();
  return pocl.clCreateProgramWithSource(context, 1, &text, nullptr, error);
}

cl_int build_program(cl_program program, cl_uint device_count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* user_data) {
  size_t size = 0;
  pocl.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  pocl.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  if (source.find(setting("FAULT_KERNEL")) != std::string::npos) {
    const auto fault = setting("FAULT_BUILD");
    crash_or_hang(fault);
    if (fault == "error") return CL_BUILD_PROGRAM_FAILURE;
  }
  return pocl.clBuildProgram(program, device_count, devices, options, notify, user_data);
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = pocl.clCreateKernel(program, name, error);
  link_delays_s.erase(kernel);  // An earlier kernel may have had this address.
  return kernel;
}

/// The watchdog reads each launch's stamps, which leave out the time that PoCL takes to compile.
cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* error) {
  if (number_setting("FAULT_WATCHDOG_MS")) properties |= CL_QUEUE_PROFILING_ENABLE;
  return pocl.clCreateCommandQueue(context, device, properties, error);
}

cl_int set_kernel_arg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (size == sizeof(cl_mem) && value != nullptr) {
    const auto buffer = *static_cast<const cl_mem*>(value);
    if (buffers.contains(buffer)) last_buffer_argument[kernel] = buffer;
    link_delays_s[kernel][index] = link_delay_s(buffer);
  }
  return pocl.clSetKernelArg(kernel, index, size, value);
}

/// FAULT_LAUNCH, once the kernels that FAULT_KERNEL names have had their good launches.
std::string next_launch_fault(cl_kernel kernel) {
  static cl_ulong launches = 0;
  std::array<char, 256> name{};
  pocl.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  if (std::string(name.data()).find(setting("FAULT_KERNEL")) == std::string::npos) return "";
  if (++launches <= number_setting("FAULT_GOOD_LAUNCHES").value_or(0)) return "";
  return setting("FAULT_LAUNCH");
}

size_t count_items(cl_uint dimensions, const size_t* range) {
  return std::accumulate(range, range + dimensions, size_t{1}, std::multiplies<>());
}

/// Waits for as long as FAULT_ITEM_NS and the link make a launch slower, and gives that time.
double slow_down(cl_kernel kernel, size_t items) {
  double delay_s = 1e-9 * items * number_setting("FAULT_ITEM_NS").value_or(0);
  for (const auto& [argument, link_s] : link_delays_s[kernel]) delay_s += link_s;
  std::this_thread::sleep_for(std::chrono::duration<double>(delay_s));
  return delay_s;
}

bool outlasts_watchdog(cl_event launch, double delay_s) {
  const auto limit_ms = number_setting("FAULT_WATCHDOG_MS");
  if (!limit_ms) return false;
  pocl.clWaitForEvents(1, &launch);
  cl_ulong start_ns = 0;
  cl_ulong end_ns = 0;
  pocl.clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns,
                               nullptr);
  pocl.clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, nullptr);
  return delay_s + 1e-9 * (end_ns - start_ns) > 1e-3 * *limit_ms;
}

cl_int check_launch_limits(cl_kernel kernel, cl_uint dimensions, const size_t* local) {
  for (const char* limit : {"FAULT_MAX_WORK_GROUP", "FAULT_KERNEL_MAX_WORK_GROUP"}) {
    if (local != nullptr && exceeds(count_items(dimensions, local), limit))
      return CL_INVALID_WORK_GROUP_SIZE;
  }
  cl_ulong local_bytes = 0;
  pocl.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                &local_bytes, nullptr);
  return exceeds(local_bytes, "FAULT_LOCAL_MEMORY_BYTES") ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

/// Overwrites one float in the middle of a buffer.
cl_int corrupt(cl_command_queue queue, cl_mem buffer) {
  static constexpr float wrong = 1234.5F;
  size_t size = 0;
  pocl.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  const size_t middle = size / sizeof wrong / 2 * sizeof wrong;
  return pocl.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, middle, sizeof wrong, &wrong, 0,
                                   nullptr, nullptr);
}

/// As on AMD's runtime and Rusticl, nothing but the event's status tells of the failure.
cl_int fail_silently(cl_command_queue queue, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  const cl_int error = pocl.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
  if (event != nullptr) {
    pocl.clRetainEvent(*event);  // No later event is to get its address.
    failed_events.insert(*event);
  }
  return error;
}

cl_int describe_event(cl_event event, cl_event_info what, size_t capacity, void* value,
                      size_t* size) {
  const cl_int error = pocl.clGetEventInfo(event, what, capacity, value, size);
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr &&
      failed_events.contains(event))
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
  return error;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t* offset, const size_t* global, const size_t* local,
                      cl_uint wait_count, const cl_event* waits, cl_event* event) {
  if (device_lost) return CL_OUT_OF_RESOURCES;
  if (const cl_int error = check_launch_limits(kernel, dimensions, local)) return error;
  const auto fault = next_launch_fault(kernel);
  crash_or_hang(fault);
  if (fault == "out-of-resources") return CL_OUT_OF_RESOURCES;
  if (fault == "silent") return fail_silently(queue, wait_count, waits, event);
  if (static bool compiled = false; fault == "slow-start" && !std::exchange(compiled, true))
    sleep(4);
  device_lost = fault == "reset";
  if (device_lost || fault == "nothing") {
    return pocl.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
  }
  const double delay_s = slow_down(kernel, count_items(dimensions, global));
  cl_event launch = nullptr;
  const cl_int error = pocl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                   wait_count, waits, &launch);
  if (error != CL_SUCCESS) return error;
  device_lost = outlasts_watchdog(launch, delay_s);
  if (event != nullptr) {
    *event = launch;
  } else {
    pocl.clReleaseEvent(launch);
  }
  return fault == "wrong" ? corrupt(queue, last_buffer_argument.at(kernel)) : CL_SUCCESS;
}

cl_int finish(cl_command_queue queue) {
  const cl_int error = pocl.clFinish(queue);
  return device_lost ? CL_OUT_OF_RESOURCES : error;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  const cl_int error = pocl.clWaitForEvents(count, events);
  return device_lost ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : error;
}

/// Whether FAULT_SILENT_COPY names this direction, and its good copies are over.
bool does_copy_fail(const std::string& direction, size_t size) {
  static cl_ulong copies = 0;
  return setting("FAULT_SILENT_COPY") == direction &&
         size == number_setting("FAULT_COPY_BYTES").value_or(size) &&
         ++copies > number_setting("FAULT_GOOD_COPIES").value_or(0);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                    size_t size, const void* host, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  if (does_copy_fail("write", size)) return fail_silently(queue, wait_count, waits, event);
  return pocl.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits,
                                   event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                   size_t size, void* host, cl_uint wait_count, const cl_event* waits,
                   cl_event* event) {
  if (device_lost) return CL_OUT_OF_RESOURCES;
  if (does_copy_fail("read", size)) return fail_silently(queue, wait_count, waits, event);
  return pocl.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, wait_count, waits,
                                  event);
}

}  // namespace

void replace_commands(cl_icd_dispatch& table) {
  table.clCreateContext = create_context;
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
  table.clCreateProgramWithSource = create_program;
  table.clBuildProgram = build_program;
  table.clCreateKernel = create_kernel;
  table.clCreateCommandQueue = create_queue;
  table.clSetKernelArg = set_kernel_arg;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clGetEventInfo = describe_event;
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
}

}  // namespace fault_driver
