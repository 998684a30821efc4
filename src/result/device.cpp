#include "clcompare/result/device.hpp"

#include <algorithm>

#include "clcompare/core/text.hpp"

namespace clcompare {

std::int64_t core_count(const Device& device) {
  const std::int64_t units_each = std::max<std::int64_t>(1, device.units_per_core.value_or(1));
  return device.compute_units / units_each + (device.compute_units % units_each > 0 ? 1 : 0);
}

bool is_rusticl(const Device& device) { return lower_case(device.platform) == "rusticl"; }

bool is_mali(const Device& device) { return device.name.starts_with("Mali"); }

std::string describe_lack_of_fp64(const Device& device) {
  if (!is_rusticl(device)) return "the device has no fp64";
  return "the device has no fp64; a newer Rusticl offers it with RUSTICL_FEATURES=fp64";
}

std::string lasting_name(const Device& device) {
  const std::string& name = device.name;
  // PoCL 4 renamed its "pthread-" devices to "cpu-".
  if (device.platform == "Portable Computing Language" && name.starts_with("pthread-"))
    return "cpu" + name.substr(name.find('-'));

  // Mesa ends a name with "(radeonsi, navi21, LLVM 17.0.6, DRM 3.57, 6.8.0-45-generic)".
  const auto details = name.rfind(" (");
  const auto mentions = [&](const char* word) {
    return name.find(word, details) != std::string::npos;
  };
  return mentions("LLVM ") || mentions("DRM ") ? name.substr(0, details) : name;
}

}  // namespace clcompare
