#include "opencl/watchdog.hpp"

#include "clcompare/core/host.hpp"
#include "opencl/queries.hpp"

namespace clcompare::opencl {
namespace {

constexpr double phone_gpu_watchdog_s = 0.5;  ///< Linux's panfrost, msm and v3d
constexpr double desktop_watchdog_s = 2;      ///< Windows's; on Linux, 2 s or more

constexpr cl_uint intel_vendor_id = 0x8086;

/// Mesa calls an Adreno 640 "FD640".
bool is_phone_gpu(const Device& device) {
  const std::string& name = device.name;
  return is_mali(device) || name.find("Adreno") != std::string::npos ||
         (is_rusticl(device) && (name.starts_with("FD") || name.starts_with("V3D")));
}

}  // namespace

std::optional<double> watchdog_s(const cl::Device& device, const Device& description) {
  if (description.type != DeviceType::gpu) return std::nullopt;
  if (is_phone_gpu(description)) return phone_gpu_watchdog_s;
  const bool drives_nvidia_display =
      has_extension(device, "cl_nv_device_attribute_query") &&
      optional_info<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0;
  const bool is_under_windows = operating_system().find("microsoft") != std::string::npos;
  // Mesa's launches pass through Linux's scheduler for graphics, which times them. ROCm's do not.
  if (drives_nvidia_display || is_under_windows || is_rusticl(description) ||
      device.getInfo<CL_DEVICE_VENDOR_ID>() == intel_vendor_id)
    return desktop_watchdog_s;
  return std::nullopt;
}

}  // namespace clcompare::opencl
