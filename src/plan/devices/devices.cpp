#include "clcompare/plan/devices.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/measure/failure.hpp"

namespace clcompare {
namespace {

bool is_kind(const std::string& term) {
  return term == "gpu" || term == "cpu" || term == "accelerator";
}

/// The ids that one term, in lower case, selects among the OpenCL devices.
std::vector<std::string> matches(const std::vector<FoundDevice>& found, const std::string& term) {
  const bool is_id =
      std::ranges::any_of(found, [&](const FoundDevice& entry) { return entry.device.id == term; });
  std::vector<std::string> ids;
  for (const auto& [device, library, index] : found) {
    const auto library_name = std::filesystem::path(library).filename().string();
    const auto names = lower_case(join({device.name, device.platform, library_name}, "\n"));
    const bool selected = is_kind(term) ? term == name_of(device.type)
                          : is_id       ? term == device.id
                                        : term == "all" || names.find(term) != std::string::npos;
    if (selected) ids.push_back(device.id);
  }
  return ids;
}

bool is_any_missing(const std::vector<FoundDevice>& found, const std::vector<std::string>& terms) {
  return found.empty() || std::ranges::any_of(terms, [&](const std::string& typed) {
           const auto term = lower_case(typed);
           return term != native_id && matches(found, term).empty();
         });
}

NoDeviceError no_match(const std::vector<FoundDevice>& found, const std::string& term) {
  if (found.empty()) return NoDeviceError(no_device_advice());
  std::vector<std::string> choices{"all", native_id, "gpu", "cpu", "accelerator"};
  std::erase(choices, term);
  std::string listing;
  for (const auto& entry : found) {
    choices.push_back(entry.device.id);
    for (const auto& word : split(entry.device.name, ' ')) choices.push_back(word);
    listing += fmt::format("\n  {}  {}", entry.device.id, printable(entry.device.name));
  }
  const auto close = is_kind(term) ? std::nullopt : nearest(term, choices);
  return NoDeviceError(fmt::format("no device matches \"{}\"{}. This machine has:{}\n  {}", term,
                                   close ? " (did you mean \"" + *close + "\"?)" : "", listing,
                                   native_id));
}

std::string likeliest_target(const std::vector<FoundDevice>& found) {
  if (found.empty()) throw NoDeviceError(no_device_advice());
  const Device& first = found.front().device;
  return first.type == DeviceType::gpu ? "gpu" : first.id;
}

std::string choose_baseline(const std::vector<FoundDevice>& found, const std::string& term) {
  std::vector<std::string> ignored;
  const auto ids = select_devices(found, {term}, ignored);
  if (ids.size() > 1)
    throw InputError(
        fmt::format("--baseline: \"{}\" matches {}; name one of them", term, join(ids)));
  return ids.front();
}

}  // namespace

std::string no_device_advice() {
  return "no OpenCL device was found. Install a driver; on Debian or Ubuntu:\n"
         "  any CPU     sudo apt install pocl-opencl-icd\n"
         "  NVIDIA GPU  NVIDIA's driver (Debian also needs nvidia-opencl-icd)\n"
         "  Intel GPU   sudo apt install intel-opencl-icd\n"
         "  AMD GPU     sudo apt install mesa-opencl-icd, or ROCm's OpenCL runtime";
}

std::vector<std::string> select_devices(const std::vector<FoundDevice>& found,
                                        const std::vector<std::string>& terms,
                                        std::vector<std::string>& warnings) {
  std::set<std::string> selected;
  std::vector<std::string> missing_kinds;
  for (const auto& typed : terms) {
    const auto term = lower_case(typed);
    if (term == native_id || term == "all") selected.insert(native_id);
    if (term == native_id) continue;
    const auto ids = matches(found, term);
    if (ids.empty() && !is_kind(term)) throw no_match(found, term);
    if (ids.empty()) missing_kinds.push_back(term);
    selected.insert(ids.begin(), ids.end());
  }
  // Native alone is no comparison, so it cannot make up for a missing kind.
  if (!missing_kinds.empty() && selected.size() == selected.count(native_id))
    throw no_match(found, missing_kinds.front());
  for (const auto& kind : missing_kinds)
    warnings.push_back("this machine has no OpenCL device of the kind " + kind);

  std::vector<std::string> ids;
  for (const auto& entry : found) {
    if (selected.contains(entry.device.id)) ids.push_back(entry.device.id);
  }
  if (selected.contains(native_id)) ids.emplace_back(native_id);
  return ids;
}

void open_devices(Workers& workers, const std::vector<std::string>& terms,
                  const std::optional<std::string>& baseline, EmptyPlatforms mention,
                  Result& result) {
  auto all_terms = terms;
  if (baseline) all_terms.push_back(*baseline);
  const bool native_only = !terms.empty() && std::ranges::all_of(all_terms, [](const auto& term) {
    return lower_case(term) == native_id;
  });
  const auto [found, problems, empty_platforms] = native_only ? Discovery{} : workers.discover();
  std::ranges::copy(problems, std::back_inserter(result.warnings));
  if (mention == EmptyPlatforms::always || is_any_missing(found, all_terms))
    std::ranges::copy(empty_platforms, std::back_inserter(result.warnings));
  if (terms.empty()) all_terms = {likeliest_target(found)};
  if (baseline) result.baseline = choose_baseline(found, *baseline);
  // Native is the default, which leaves a job with no native function its OpenCL CPU baseline.
  if (result.baseline == native_id) result.baseline.reset();

  for (const auto& id : select_devices(found, all_terms, result.warnings)) {
    try {
      result.devices.push_back(workers.open(id));
    } catch (const CaseFailure& failure) {
      const auto entry =
          std::ranges::find(found, id, [](const FoundDevice& each) { return each.device.id; });
      result.warnings.push_back(fmt::format("{} ({}) cannot be used: {}", id,
                                            entry == found.end() ? "the host" : entry->device.name,
                                            failure.what()));
      if (id == result.baseline) throw NoDeviceError("the baseline cannot be used");
    }
  }
  const auto natives = std::ranges::count(result.devices, DeviceType::native, &Device::type);
  if (std::ssize(result.devices) == (native_only ? 0 : natives))
    throw NoDeviceError("no selected device can be used");
}

}  // namespace clcompare
