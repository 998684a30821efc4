#include "trace/devices.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "clcompare/core/host.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "clcompare/trace/trace.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

bool is_registered(const fs::path& library) {
  return std::ranges::any_of(opencl::registered_drivers(), [&](const opencl::Driver& driver) {
    std::error_code missing;
    return driver.library == library.filename() || fs::equivalent(driver.library, library, missing);
  });
}

/// The one that has `namesakes` of the same model before it.
const Device* find_model(const std::vector<Device>& known, const Device& traced,
                         std::ptrdiff_t namesakes) {
  for (const Device& device : known) {
    if (is_same_model(device, traced) && namesakes-- == 0) return &device;
  }
  return nullptr;
}

std::vector<Device> devices_of(const Discovery& discovery) {
  std::vector<Device> devices;
  devices.reserve(discovery.devices.size());
  for (const FoundDevice& found : discovery.devices) devices.push_back(found.device);
  return devices;
}

}  // namespace

bool register_programs_drivers(const std::vector<ProcessLog>& logs, const Discovery& discovery) {
  const std::vector<Device> found = devices_of(discovery);
  bool has_any = false;
  for (const ProcessLog& log : logs) {
    for (std::size_t i = 0; i < log.devices.size(); ++i) {
      const std::string& library = log.drivers[i];
      if (library.empty() || find_model(found, log.devices[i], 0) != nullptr ||
          is_registered(library))
        continue;
      std::string list = environment_value("OCL_ICD_FILENAMES");
      list.append(list.empty() ? "" : ":").append(library);
      setenv("OCL_ICD_FILENAMES", list.c_str(), 1);
      has_any = true;
    }
  }
  return has_any;
}

std::vector<Device> identify_devices(std::vector<ProcessLog>& logs, const Discovery& discovery) {
  std::vector<Device> known = devices_of(discovery);
  std::map<std::pair<DeviceType, std::string>, Device> seen;
  for (ProcessLog& log : logs) {
    const std::vector<Device> traced = log.devices;
    for (std::size_t i = 0; i < traced.size(); ++i) {
      const auto namesakes =
          std::count_if(traced.begin(), traced.begin() + i,
                        [&](const auto& one) { return is_same_model(one, traced[i]); });
      const Device* model = find_model(known, traced[i], namesakes);
      if (model == nullptr) {
        const auto number = std::ranges::count(known, traced[i].type, &Device::type);
        known.push_back(traced[i]);
        known.back().id = name_of(traced[i].type) + std::to_string(number);
        model = &known.back();
      }
      // The program's own settings can change the compute units.
      Device& device = log.devices[i] = *model;
      device.compute_units = traced[i].compute_units;
      seen.try_emplace({device.type, device.id}, device);
    }
  }
  std::vector<Device> devices;
  devices.reserve(seen.size());
  for (const auto& [key, device] : seen) devices.push_back(device);
  return devices;
}

}  // namespace clcompare
