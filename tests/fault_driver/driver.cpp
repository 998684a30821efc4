#include "driver.hpp"

#include <csignal>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>
#include <unistd.h>

namespace fault_driver {

cl_icd_dispatch pocl;

std::string setting(const char* variable) {
  if (const char* value = std::getenv(variable)) return value;
  const char* profile = std::getenv("FAULT_PROFILE");
  return profile != nullptr ? profile_setting(profile, variable) : "";
}

std::optional<cl_ulong> number_setting(const char* variable) {
  const auto text = setting(variable);
  if (text.empty()) return std::nullopt;
  return std::stoull(text);
}

void crash_or_hang(const std::string& fault) {
  if (fault == "crash") {
    std::signal(SIGSEGV, SIG_DFL);  // LLVM's handler would return, and expect a second fault.
    std::raise(SIGSEGV);
  }
  while (fault == "hang") pause();
}

namespace {

/// Every object of a driver starts with a pointer to the driver's table of functions, and the
/// loader calls through it. Changing PoCL's one table therefore spares wrapping its objects.
cl_icd_dispatch& table_of(cl_platform_id platform) {
  return **reinterpret_cast<cl_icd_dispatch**>(platform);
}

cl_platform_id take_over_pocl() {
  void* library = dlopen("libpocl.so.2", RTLD_NOW);
  if (library == nullptr) return nullptr;
  const auto find = reinterpret_cast<void* (*)(const char*)>(  //
      dlsym(library, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  if (list(1, &platform, nullptr) != CL_SUCCESS) return nullptr;
  pocl = table_of(platform);
  replace_queries(table_of(platform));
  replace_commands(table_of(platform));
  replace_mapping(table_of(platform));
  return platform;
}

cl_int list_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  static const auto platform = take_over_pocl();
  const bool present = platform != nullptr && setting("FAULT_DISCOVERY") != "no-platform";
  if (count != nullptr) *count = present ? 1 : 0;
  if (!present) return CL_PLATFORM_NOT_FOUND_KHR;
  if (capacity > 0) platforms[0] = platform;
  return CL_SUCCESS;
}

cl_int describe_platform(cl_platform_id platform, cl_platform_info what, size_t capacity,
                         void* value, size_t* size) {
  return table_of(platform).clGetPlatformInfo(platform, what, capacity, value, size);
}

}  // namespace
}  // namespace fault_driver

/// The one symbol that loaders need. They ask it for the rest.
extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(
    const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") {
    return reinterpret_cast<void*>(fault_driver::list_platforms);
  }
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(fault_driver::describe_platform);
  return nullptr;
}
