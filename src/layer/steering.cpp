// Shows the program one platform with one device, whatever type it asks for.

#include "layer/steering.hpp"

#include <cstdlib>

#include "clcompare/layer/steering_format.hpp"
#include "layer/call.hpp"

namespace clcompare::layer {
namespace {

struct SteeringSettings {
  std::string platform;
  std::string device;
  long namesakes = 0;
  cl_device_type told_type = 0;
};

/// They are never destroyed, since programs call OpenCL from their own destructors.
const SteeringSettings& steering_settings() {
  static const SteeringSettings* const given = [] {
    const auto value = [](const char* name) {
      const char* text = std::getenv(name);
      return std::string(text == nullptr ? "" : text);
    };
    const std::map<std::string, cl_device_type> types{{"cpu", CL_DEVICE_TYPE_CPU},
                                                      {"gpu", CL_DEVICE_TYPE_GPU},
                                                      {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}};
    const auto told = types.find(value(told_type_variable));
    return new SteeringSettings{value(steered_platform_variable), value(steered_device_variable),
                                std::strtol(value(steered_namesakes_variable).c_str(), nullptr, 10),
                                told == types.end() ? 0 : told->second};
  }();
  return *given;
}

/// clcompare trims names, and puts the name of an AMD board before the code that its driver gives.
bool is_named(const std::string& wanted, std::string given) {
  const char* const blanks = " \t\r\n";
  given.erase(0, given.find_first_not_of(blanks));
  given.erase(given.find_last_not_of(blanks) + 1);
  return wanted == given || wanted.ends_with("(" + given + ")");
}

struct ChosenDevice {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
};

/// Nulls if this thread's loader does not have it.
ChosenDevice find_chosen_device() {
  const SteeringSettings& wanted = steering_settings();
  long namesakes = wanted.namesakes;
  for (cl_platform_id platform : list_of<cl_platform_id>(driver.clGetPlatformIDs)) {
    if (!is_named(wanted.platform, text_info(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME)))
      continue;
    for (cl_device_id device :
         list_of<cl_device_id>(driver.clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      if (is_named(wanted.device, text_info(driver.clGetDeviceInfo, device, CL_DEVICE_NAME)) &&
          namesakes-- == 0)
        return {platform, device};
    }
  }
  return {};
}

cl_device_id device_for_type(cl_device_type asked) {
  cl_device_id device = find_chosen_device().device;
  if (device == nullptr) return device;
  const auto type = info<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE);
  if ((asked & (type | CL_DEVICE_TYPE_DEFAULT)) != 0) return device;
  Header& header = state().log.header();
  header.asked_for_gpu |= (asked & CL_DEVICE_TYPE_GPU) != 0;
  header.asked_for_cpu |= (asked & CL_DEVICE_TYPE_CPU) != 0;
  return device;
}

template <typename Handle>
cl_int list_one(Handle handle, cl_int if_none, cl_uint room, Handle* handles, cl_uint* count) {
  if (handles == nullptr ? count == nullptr : room == 0) return CL_INVALID_VALUE;
  if (count != nullptr) *count = handle == nullptr ? 0 : 1;
  if (handle == nullptr) return if_none;
  if (handles != nullptr) *handles = handle;
  return CL_SUCCESS;
}

cl_int list_chosen_platform(Call& call, cl_uint room, cl_platform_id* handles, cl_uint* count) {
  call.record(Action::start);
  return call.forward([&] {
    return list_one(find_chosen_device().platform, CL_PLATFORM_NOT_FOUND_KHR, room, handles, count);
  });
}

cl_int list_chosen_device(Call& call, cl_platform_id /*platform*/, cl_device_type type,
                          cl_uint room, cl_device_id* handles, cl_uint* count) {
  call.record(Action::start);
  return call.forward([&] {
    if (type == 0) return CL_INVALID_DEVICE_TYPE;
    return list_one(device_for_type(type), CL_DEVICE_NOT_FOUND, room, handles, count);
  });
}

constexpr auto make_chosen_context = [](Call& call, const cl_context_properties* properties,
                                        cl_device_type type, auto notify, void* data,
                                        cl_int* programs_error) {
  Record& record = call.record(Action::make_context);
  cl_device_id device = nullptr;
  const auto make = [&](cl_int* error) -> cl_context {
    device = device_for_type(type);
    if (device != nullptr)
      return driver.clCreateContext(properties, 1, &device, notify, data, error);
    *error = CL_DEVICE_NOT_FOUND;
    return nullptr;
  };
  cl_context context = call.forward(make, programs_error);
  if (context != nullptr) record.device = device_number(device);
  return context;
};

cl_int get_chosen_device_info(Call& call, cl_device_id device, cl_device_info name,
                              std::size_t size, void* value, std::size_t* size_out) {
  const cl_int code = call.forward(driver.clGetDeviceInfo, device, name, size, value, size_out);
  if (code != CL_SUCCESS || name != CL_DEVICE_TYPE || value == nullptr) return code;
  state().log.header().read_device_type = true;
  if (const cl_device_type told = steering_settings().told_type; told != 0)
    *static_cast<cl_device_type*>(value) = told;
  return code;
}

}  // namespace

void hook_steering() {
  if (steering_settings().device.empty()) return;
  HOOK(clGetPlatformIDs, list_chosen_platform);
  HOOK(clGetDeviceIDs, list_chosen_device);
  HOOK(clCreateContextFromType, make_chosen_context);
  HOOK(clGetDeviceInfo, get_chosen_device_info);
}

}  // namespace clcompare::layer
