// Families of GPUs, each as a set of variables. The figures are from the drivers' documents and
// source; no such hardware was run.

#include <cstdlib>
#include <cstring>
#include <map>

#include "driver.hpp"

namespace fault_driver {
namespace {

using Profile = std::map<std::string, std::string>;

std::string gibibytes(cl_ulong count) { return std::to_string(count << 30U); }

Profile arc() {
  return {{"FAULT_PLATFORM", "Intel(R) OpenCL Graphics"},
          {"FAULT_NAME", "Intel(R) Arc(TM) A770 Graphics"},
          {"FAULT_VENDOR", "Intel(R) Corporation"},
          {"FAULT_VENDOR_ID", std::to_string(0x8086)},
          {"FAULT_COMPUTE_UNITS", "512"},
          {"FAULT_UNITS_PER_CORE", "16"},
          {"FAULT_SIMD_WIDTH", "64"},  // Two units of 32 lanes run in step.
          {"FAULT_MAX_WORK_GROUP", "1024"},
          {"FAULT_LOCAL_MEMORY_BYTES", "65536"},
          {"FAULT_MEMORY_BYTES", gibibytes(16)},
          {"FAULT_MAX_ALLOCATION_BYTES", gibibytes(4)},
          {"FAULT_NO_FP64", "intel"},
          {"FAULT_HOST_BUFFERS", "on-device"},
          {"FAULT_MAP_COPIES", "1"},
          {"FAULT_WATCHDOG_MS", "4000"}};
}

Profile rocm() {
  return {{"FAULT_PLATFORM", "AMD Accelerated Parallel Processing"},
          {"FAULT_NAME", "gfx1100"},
          {"FAULT_BOARD_NAME", "Radeon RX 7900 XTX"},
          {"FAULT_VENDOR", "Advanced Micro Devices, Inc."},
          {"FAULT_VENDOR_ID", std::to_string(0x1002)},
          {"FAULT_COMPUTE_UNITS", "48"},
          {"FAULT_SIMD_WIDTH", "32"},
          {"FAULT_MAX_WORK_GROUP", "256"},
          {"FAULT_LOCAL_MEMORY_BYTES", "65536"},
          {"FAULT_MEMORY_BYTES", gibibytes(24)},
          {"FAULT_HOST_BUFFERS", "across-link"}};
}

Profile radeonsi() {
  const char* features = std::getenv("RUSTICL_FEATURES");
  const bool has_fp64 = features != nullptr && std::strstr(features, "fp64") != nullptr;
  return {{"FAULT_PLATFORM", "rusticl"},
          {"FAULT_NAME",
           "AMD Radeon 680M (radeonsi, rembrandt, LLVM 17.0.6, DRM 3.57, 6.8.0-45-generic)"},
          {"FAULT_VENDOR", "AMD"},
          {"FAULT_VENDOR_ID", std::to_string(0x1002)},
          {"FAULT_COMPUTE_UNITS", "12"},
          {"FAULT_SIMD_WIDTH", "64"},
          {"FAULT_MAX_WORK_GROUP", "1024"},
          {"FAULT_LOCAL_MEMORY_BYTES", "65536"},
          {"FAULT_SHARES_HOST_MEMORY", "1"},
          {"FAULT_NO_FP64", has_fp64 ? "" : "1"},
          {"FAULT_MAP_COPIES", "1"},
          {"FAULT_WATCHDOG_MS", "10000"}};
}

Profile mali() {
  return {{"FAULT_PLATFORM", "rusticl"},
          {"FAULT_NAME", "Mali-G52 r1 (Panfrost)"},
          {"FAULT_VENDOR", "Arm"},
          {"FAULT_VENDOR_ID", "0"},
          {"FAULT_COMPUTE_UNITS", "2"},
          {"FAULT_SIMD_WIDTH", "8"},
          {"FAULT_MAX_WORK_GROUP", "256"},
          {"FAULT_KERNEL_MAX_WORK_GROUP", "128"},  // as if every kernel had many registers
          {"FAULT_LOCAL_MEMORY_BYTES", "32768"},
          {"FAULT_SHARES_HOST_MEMORY", "1"},
          {"FAULT_NO_FP64", "1"},
          {"FAULT_MAP_COPIES", "1"},
          {"FAULT_WATCHDOG_MS", "500"}};
}

}  // namespace

std::string profile_setting(const std::string& profile, const char* variable) {
  static const std::map<std::string, Profile (*)()> profiles{
      {"arc", arc}, {"rocm", rocm}, {"radeonsi", radeonsi}, {"mali", mali}};
  static const Profile settings = profiles.at(profile)();
  const auto found = settings.find(variable);
  return found == settings.end() ? "" : found->second;
}

}  // namespace fault_driver
