// What the driver says of itself, its device, its kernels and its clock.

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>

#include "driver.hpp"

namespace fault_driver {
namespace {

/// Where a clGet...Info call wants its answer.
struct Reply {
  size_t capacity;
  void* value;
  size_t* size;

  cl_int bytes(const void* data, size_t count) const {
    if (value != nullptr && capacity < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  cl_int text(const std::string& answer) const { return bytes(answer.c_str(), answer.size() + 1); }
  template <typename Number>
  cl_int number(Number answer) const {
    return bytes(&answer, sizeof answer);
  }

  /// Lowers the numbers that PoCL has answered to the limit in `variable`.
  template <typename Number>
  void limit(const char* variable, int count = 1) const {
    const auto most = number_setting(variable);
    if (!most || value == nullptr) return;
    auto* numbers = static_cast<Number*>(value);
    for (int i = 0; i < count; ++i) numbers[i] = std::min<Number>(numbers[i], *most);
  }
};

std::string setting_or(const char* variable, const char* usual) {
  return setting(variable).empty() ? usual : setting(variable);
}

std::string extensions(cl_device_id device) {
  std::array<char, 4096> all{};
  pocl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, all.size(), all.data(), nullptr);
  std::string kept = setting("FAULT_BOARD_NAME").empty() ? "" : "cl_amd_device_attribute_query ";
  if (number_setting("FAULT_UNITS_PER_CORE")) kept += "cl_intel_device_attribute_query ";
  if (setting("FAULT_HOST_BUFFERS") == "on-device") kept += "cl_intel_mem_force_host_memory ";
  std::istringstream names(all.data());
  for (std::string name; names >> name;) {
    if (name != "cl_khr_fp64" || setting("FAULT_NO_FP64").empty()) kept += name + " ";
  }
  return kept;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info what, size_t capacity,
                         void* value, size_t* size) {
  if (what == CL_PLATFORM_NAME)
    return Reply{capacity, value, size}.text(setting_or("FAULT_PLATFORM", "Fault injector"));
  return pocl.clGetPlatformInfo(platform, what, capacity, value, size);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id* devices, cl_uint* count) {
  const auto fault = setting("FAULT_DISCOVERY");
  crash_or_hang(fault);
  if (fault == "error") return CL_OUT_OF_HOST_MEMORY;
  // The specification leaves `count` undefined after an error, so it is left alone.
  if (fault == "no-device" || (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0) {
    return CL_DEVICE_NOT_FOUND;
  }
  return pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, capacity, devices, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info what, size_t capacity, void* value,
                       size_t* size) {
  const Reply reply{capacity, value, size};
  if (what == number_setting("FAULT_REFUSED_QUERY")) return CL_INVALID_VALUE;
  if (what == number_setting("FAULT_ZERO_QUERY") && value != nullptr) {
    std::memset(value, 0, capacity);
    return pocl.clGetDeviceInfo(device, what, 0, nullptr, size);
  }
  switch (what) {
    case CL_DEVICE_TYPE:
      return reply.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return reply.number<cl_bool>(setting("FAULT_SHARES_HOST_MEMORY").empty() ? CL_FALSE
                                                                               : CL_TRUE);
    case CL_DEVICE_NAME:
      return reply.text(setting_or("FAULT_NAME", "Faulty GPU"));
    case CL_DEVICE_VENDOR:
      return reply.text(setting_or("FAULT_VENDOR", "Nobody"));
    case CL_DEVICE_VENDOR_ID:
      return reply.number<cl_uint>(number_setting("FAULT_VENDOR_ID").value_or(0));
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      if (const auto units = number_setting("FAULT_COMPUTE_UNITS"))
        return reply.number<cl_uint>(*units);
      break;
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
      if (const auto units = number_setting("FAULT_UNITS_PER_CORE"))
        return reply.number<cl_uint>(*units);
      break;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      if (const auto bytes = number_setting("FAULT_MEMORY_BYTES")) return reply.number(*bytes);
      break;
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
      if (setting("FAULT_BOARD_NAME").empty()) return CL_INVALID_VALUE;
      return reply.number(
          std::array<size_t, 2>{free_video_bytes() / 1024, free_video_bytes() / 1024});
    case CL_DEVICE_BOARD_NAME_AMD:
      if (setting("FAULT_BOARD_NAME").empty()) return CL_INVALID_VALUE;
      return reply.text(setting("FAULT_BOARD_NAME"));
    case CL_DEVICE_EXTENSIONS:
      return reply.text(extensions(device));
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      if (!setting("FAULT_NO_FP64").empty()) return reply.number<cl_device_fp_config>(0);
      break;
    default:
      break;
  }
  const cl_int error = pocl.clGetDeviceInfo(device, what, capacity, value, size);
  if (error != CL_SUCCESS) return error;
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) reply.limit<size_t>("FAULT_MAX_WORK_GROUP");
  if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES) reply.limit<size_t>("FAULT_MAX_WORK_GROUP", 3);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) reply.limit<cl_ulong>("FAULT_MAX_ALLOCATION_BYTES");
  if (what == CL_DEVICE_LOCAL_MEM_SIZE) reply.limit<cl_ulong>("FAULT_LOCAL_MEMORY_BYTES");
  if (what == CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) reply.limit<cl_ulong>("FAULT_CONSTANT_BYTES");
  return CL_SUCCESS;
}

cl_int get_kernel_work_group_info(cl_kernel kernel, cl_device_id device,
                                  cl_kernel_work_group_info what, size_t capacity, void* value,
                                  size_t* size) {
  const cl_int error = pocl.clGetKernelWorkGroupInfo(kernel, device, what, capacity, value, size);
  if (error != CL_SUCCESS) return error;
  const Reply reply{capacity, value, size};
  if (what == CL_KERNEL_WORK_GROUP_SIZE) {
    reply.limit<size_t>("FAULT_MAX_WORK_GROUP");
    reply.limit<size_t>("FAULT_KERNEL_MAX_WORK_GROUP");
  }
  const auto width = number_setting("FAULT_SIMD_WIDTH");
  if (what == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE && width)
    return reply.number<size_t>(*width);
  return CL_SUCCESS;
}

cl_int get_kernel_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what,
                           size_t capacity, void* value, size_t* size) {
  if (!setting("FAULT_NO_ARGUMENT_INFO").empty()) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  return pocl.clGetKernelArgInfo(kernel, index, what, capacity, value, size);
}

cl_int get_event_profiling_info(cl_event event, cl_profiling_info what, size_t capacity,
                                void* value, size_t* size) {
  if (!setting("FAULT_NO_PROFILING").empty()) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int error = pocl.clGetEventProfilingInfo(event, what, capacity, value, size);
  if (error == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_ulong*>(value) /= number_setting("FAULT_TICK_NS").value_or(1);
  }
  return error;
}

}  // namespace

void replace_queries(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_device_ids;
  table.clGetDeviceInfo = get_device_info;
  table.clGetKernelWorkGroupInfo = get_kernel_work_group_info;
  table.clGetKernelArgInfo = get_kernel_arg_info;
  table.clGetEventProfilingInfo = get_event_profiling_info;
}

}  // namespace fault_driver
