#include "trace/steering.hpp"

#include <algorithm>

#include "clcompare/core/host.hpp"
#include "clcompare/layer/steering_format.hpp"

namespace clcompare {

void steer(const TraceRequest& request, const Discovery& discovery,
           const std::filesystem::path& scratch_folder, LoaderSetting& setting) {
  const auto& found = discovery.devices;
  const auto chosen = std::ranges::find(found, request.device,
                                        [](const FoundDevice& one) { return one.device.id; });
  if (chosen == found.end()) throw NoDeviceError("there is no OpenCL device " + request.device);
  const auto namesakes = std::ranges::count_if(found, [&](const FoundDevice& one) {
    return one.library == chosen->library && one.index < chosen->index &&
           is_same_model(one.device, chosen->device);
  });
  // Drivers can harm each other in one process, and each takes time to load.
  setting.vendors = scratch_folder / "steered-vendors";
  create_folders(setting.vendors);
  write_file_atomically(setting.vendors / "0.icd", chosen->library + "\n");

  EnvironmentChanges& environment = setting.environment;
  environment["OCL_ICD_VENDORS"] = setting.vendors.string() + "/";
  environment[layer::steered_platform_variable] = chosen->device.platform;
  environment[layer::steered_device_variable] = chosen->device.name;
  environment[layer::steered_namesakes_variable] = std::to_string(namesakes);
  environment[layer::told_type_variable] = request.told_type ? name_of(*request.told_type) : "";
  // These choose among drivers and devices that are no longer listed.
  for (const char* name : {"OCL_ICD_FILENAMES", "OCL_ICD_DEFAULT_PLATFORM", "OPENCV_OPENCL_DEVICE"})
    environment[name] = std::nullopt;
  if (!environment_value("PYOPENCL_CTX").empty()) environment["PYOPENCL_CTX"] = "0";
}

void note_steering(const std::vector<ProcessLog>& logs, const TraceRequest& request,
                   const Discovery& discovery, TraceOutcome& outcome) {
  Steering& steering = outcome.trace.steering.emplace(Steering{.device = request.device});
  for (const ProcessLog& log : logs) {
    if (log.header.asked_for_cpu) steering.asked_type = DeviceType::cpu;
    if (log.header.asked_for_gpu) steering.asked_type = DeviceType::gpu;
    steering.read_type |= log.header.read_device_type;
  }
  if (steering.read_type) steering.told_type = request.told_type;
  for (const FoundDevice& found : discovery.devices) {
    if (found.device.id == request.device &&
        std::ranges::count(outcome.devices, request.device, &Device::id) == 0)
      outcome.devices.push_back(found.device);
  }
}

}  // namespace clcompare
