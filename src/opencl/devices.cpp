#include "opencl/devices.hpp"

#include <bit>
#include <filesystem>

#include <fmt/core.h>

#include "clcompare/core/libraries.hpp"
#include "clcompare/opencl/backend.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "opencl/queries.hpp"
#include "opencl/watchdog.hpp"

namespace clcompare::opencl {
namespace {

/// AMD's device name is a code such as gfx1100, and the product's name is a query of its own.
std::string product_name(const cl::Device& device) {
  auto name = tidy(device.getInfo<CL_DEVICE_NAME>());
  if (!has_extension(device, "cl_amd_device_attribute_query")) return name;
  const auto board = tidy(optional_info<std::string>(device, CL_DEVICE_BOARD_NAME_AMD));
  return board.empty() || board == name ? name : board + " (" + name + ")";
}

DeviceType type_of(const cl::Device& device) {
  // CPU comes first because Oclgrind, which runs on one, sets every bit.
  const auto bits = device.getInfo<CL_DEVICE_TYPE>();
  if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  return (bits & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::accelerator;
}

std::optional<std::int64_t> nvidia_compute_capability(const cl::Device& device) {
  if (!has_extension(device, "cl_nv_device_attribute_query")) return std::nullopt;
  return 10 * optional_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         optional_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

/// Intel's compute units are execution units, of which a subslice or an Xe core has 8 or 16.
std::optional<std::int64_t> units_per_core(const cl::Device& device) {
  if (type_of(device) != DeviceType::gpu) return std::nullopt;
  if (has_extension(device, "cl_intel_device_attribute_query")) {
    const auto units = optional_info<cl_uint>(device, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
    if (units > 0) return units;
  }
  // Intel's driver is older than that query on some GPUs, whose subslices have 8. Mesa counts
  // cores.
  if (tidy(device.getInfo<CL_DEVICE_VENDOR>()) == "Intel(R) Corporation") return 8;
  return std::nullopt;
}

Device describe_device(const cl::Platform& platform, const cl::Device& device) {
  const auto as_count = [](cl_ulong value) {
    return static_cast<std::int64_t>(std::min<cl_ulong>(value, INT64_MAX));
  };
  Device description{
      .name = product_name(device),
      .platform = tidy(platform.getInfo<CL_PLATFORM_NAME>()),
      .driver = tidy(device.getInfo<CL_DRIVER_VERSION>()),
      .type = type_of(device),
      .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .memory_bytes = as_count(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .max_allocation_bytes = as_count(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      .local_memory_bytes = as_count(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
      .max_work_group = as_count(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
      .has_fp64 = has_extension(device, "cl_khr_fp64"),
      .shares_host_memory = optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .has_fp16 = has_extension(device, "cl_khr_fp16"),
      .nvidia_compute_capability = nvidia_compute_capability(device),
      .units_per_core = units_per_core(device),
  };
  description.watchdog_s = watchdog_s(device, description);
  description.has_watchdog = description.watchdog_s.has_value();
  return description;
}

std::string explain_empty(const std::string& platform) {
  const auto* advice =
      lower_case(platform) == "rusticl"
          ? "set RUSTICL_ENABLE to radeonsi, iris or llvmpipe to turn one on"
          : "this machine has no hardware that it drives, or you lack access to it";
  return fmt::format("platform \"{}\" has no devices: {}", platform, advice);
}

/// Why a device that is listed can run nothing of ours.
std::optional<std::string> unfitness(const cl::Device& device) {
  const auto version = tidy(device.getInfo<CL_DEVICE_VERSION>());
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return "the device has " + version + ", and 1.2 is needed";
  }
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) {
    return "its driver says that it is not available";
  }
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) {
    return "the device has no compiler for OpenCL C source";
  }
  const bool is_little_endian = device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_FALSE;
  if (is_little_endian != (std::endian::native == std::endian::little)) {
    return "its byte order is not the host's";
  }
  return std::nullopt;
}

struct Listing {
  std::vector<cl::Device> handles;
  DriverContents contents;
};

void add_platform(const cl::Platform& platform, Listing& listing) {
  std::vector<cl::Device> handles;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
  if (handles.empty()) {
    listing.contents.empty_platforms.push_back(
        explain_empty(tidy(platform.getInfo<CL_PLATFORM_NAME>())));
  }
  for (const auto& handle : handles) {
    try {
      listing.contents.devices.push_back(describe_device(platform, handle));
      listing.handles.push_back(handle);
    } catch (const cl::Error& error) {
      listing.contents.problems.push_back("a device cannot be queried: " + describe(error));
    }
  }
}

Listing list_all() {
  Listing listing;
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    listing.contents.problems.push_back(
        "the driver loads but offers no platform, so its hardware "
        "or kernel module may be missing: " +
        describe(error));
  }
  for (const auto& platform : platforms) {
    try {
      add_platform(platform, listing);
    } catch (const cl::Error& error) {
      listing.contents.problems.push_back("a platform is broken: " + describe(error));
    }
  }
  return listing;
}

/// The file that answers OpenCL calls: the driver, or a runtime that was preloaded in place of
/// the loader, as the oclgrind command does.
std::string answering_library(void* driver) {
  auto path = file_of_code(find_symbol(nullptr, "clGetPlatformIDs"));
  if (path.filename().string().starts_with("libOpenCL")) path = file_of_library(driver);
  return std::filesystem::weakly_canonical(path);
}

}  // namespace

DriverContents list_devices(const std::string& library) {
  // The loaders pass over a library that fails to load without a word.
  void* driver = open_library(library, Linking::on_use);
  if (driver == nullptr) {
    return {
        .identity = library,
        .problems = {fmt::format("the driver cannot be loaded: {}; reinstall it, put the libraries "
                                 "that it needs on LD_LIBRARY_PATH, or remove its registration",
                                 without_folders(library_error()))}};
  }
  if (find_symbol(driver, "clGetExtensionFunctionAddress") == nullptr) {
    return {.identity = library,
            .problems = {without_folders(library) +
                         " is not an OpenCL driver; correct or remove its registration"}};
  }
  auto contents = list_all().contents;
  contents.identity = answering_library(driver);
  return contents;
}

OpenDevice open_context(std::size_t index) {
  const auto listing = list_all();
  if (index >= listing.handles.size()) {
    throw CaseFailure(Status::launch_failed, "the driver no longer lists the device");
  }
  OpenDevice device{listing.handles[index], listing.contents.devices[index]};
  if (const auto reason = unfitness(device.handle)) throw CaseFailure(Status::unsupported, *reason);
  device.context = cl::Context(device.handle);
  device.queue = cl::CommandQueue(device.context, device.handle);
  return device;
}

}  // namespace clcompare::opencl
