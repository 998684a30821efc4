#include "report/hardware.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare::report {
namespace {

std::string join_known(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return join(parts, separator);
}

}  // namespace

std::string describe_contest(const Result& result) {
  std::string cpu = result.machine.cpu;
  std::vector<std::string> others;
  for (const Device& device : result.devices) {
    if (runs_on_host(device) && cpu.empty()) cpu = device.name;
    if (!runs_on_host(device) && std::ranges::count(others, device.name) == 0)
      others.push_back(device.name);
  }
  if (others.empty()) return cpu.empty() ? "Results" : "OpenCL on " + cpu;
  return join_known({join(others, " and "), cpu}, " against ");
}

std::string describe_hardware(const Device& device) {
  if (device.type == DeviceType::native)
    return join_known({"plain CPU code, with no OpenCL", device.name}, ": ");
  const char* role = device.type == DeviceType::gpu ? "a GPU" : "an accelerator";
  if (device.type == DeviceType::cpu) role = "the CPU, through OpenCL";
  const std::string facts =
      join_known({device.platform, device.driver.empty() ? "" : "driver " + device.driver,
                  device.compute_units > 0 ? counted(device.compute_units, "compute unit") : "",
                  device.memory_bytes > 0 ? format_bytes(device.memory_bytes) : ""});
  return join_known({role, device.name}, ": ") + (facts.empty() ? "" : " (" + facts + ")");
}

std::string describe_origin(const Result& result) {
  const Machine& machine = result.machine;
  const std::string host =
      join_known({machine.cpu, machine.cores > 0 ? counted(machine.cores, "core") : "",
                  machine.memory_bytes > 0 ? format_bytes(machine.memory_bytes) : "", machine.os,
                  machine.date.substr(0, machine.date.find('T'))});
  return join_known({join_known({"From clcompare", result.tool.version}, " "), host}, ", on ") +
         ".";
}

NamedDevice name_device(const Run& run, const Device& device) {
  const std::string label = device_cell(run, device.id).text;
  return {label, device.name, fmt::format("{} is {}.", label, describe_hardware(device)),
          labelled(run, describe_origin(run.result))};
}

}  // namespace clcompare::report
