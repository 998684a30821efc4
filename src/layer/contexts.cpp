// Platforms, devices and contexts.

#include <algorithm>

#include <dlfcn.h>

#include "layer/call.hpp"

namespace clcompare::layer {
namespace {

/// Each object of a driver starts with that driver's table of functions.
std::string library_of(cl_platform_id platform) {
  const cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(table->clGetPlatformInfo), &found) == 0) return "";
  return found.dli_fname;
}

DeviceNote describe(cl_platform_id platform, cl_device_id device) {
  const auto type = info<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE);
  DeviceNote note{
      .is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0,
      .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
      .shares_host_memory =
          info<cl_bool>(driver.clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .compute_units = info<cl_uint>(driver.clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS)};
  copy_text(text_info(driver.clGetDeviceInfo, device, CL_DEVICE_NAME), note.name);
  copy_text(text_info(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION), note.driver);
  copy_text(text_info(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME), note.platform);
  copy_text(library_of(platform), note.library);
  return note;
}

void list_devices() {
  for (cl_platform_id platform : list_of<cl_platform_id>(driver.clGetPlatformIDs)) {
    for (cl_device_id device :
         list_of<cl_device_id>(driver.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      if (std::ranges::count(state().devices, device) > 0) continue;
      state().devices.push_back(device);
      state().log.add_note(describe(platform, device));
    }
  }
}

template <auto entry>
constexpr auto make_context = [](Call& call, auto... arguments) {
  Record& record = call.record(Action::make_context);
  cl_context context = call.forward(driver.*entry, arguments...);
  if (context == nullptr) return context;
  using Devices = std::array<cl_device_id, 256>;
  record.device =
      device_number(info<Devices>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES).front());
  return context;
};

}  // namespace

std::uint8_t device_number(cl_device_id device) {
  const std::lock_guard lock(state().devices_mutex);
  const auto& devices = state().devices;
  // Another loader may have other drivers.
  if (std::ranges::count(devices, device) == 0) list_devices();
  while (device != nullptr && std::ranges::count(devices, device) == 0)
    device = info<cl_device_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE);
  return device == nullptr ? UINT8_MAX : std::ranges::find(devices, device) - devices.begin();
}

void hook_contexts() {
  RECORD(clGetPlatformIDs, Action::start);
  RECORD(clGetDeviceIDs, Action::start);
  HOOK_EACH(clCreateContext, make_context);
  HOOK_EACH(clCreateContextFromType, make_context);
  RECORD(clReleaseContext, Action::keep_context);
}

}  // namespace clcompare::layer
