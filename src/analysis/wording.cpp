#include "clcompare/analysis/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"

namespace clcompare {

std::string format_factor(double factor) {
  if (factor < 1.095) return fmt::format("{:.2f}x", factor);
  if (factor < 9.95) return fmt::format("{:.1f}x", factor);
  if (factor < 100) return fmt::format("{:.0f}x", factor);
  return format_number(factor) + "x";
}

std::string format_share(double share) {
  if (share > 0 && share < 0.01) return "<1%";
  if (share > 0.99 && share < 1) return "99%";
  return fmt::format("{:.0f}%", 100 * share);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string at_size(const Case& measured) {
  return measured.has_n ? " at n = " + format_size(measured.key.size) : "";
}

std::string size_cell(const Case& measured) {
  return measured.has_n ? format_size(measured.key.size) : "-";
}

std::string describe_gain(const Finding& finding) {
  std::vector<std::string> gains;
  if (finding.gain && finding.gain_kind == GainKind::rerun)
    gains.push_back("measured gain " + format_factor(*finding.gain));
  if (finding.estimated_gain)
    gains.push_back("estimated gain " + format_factor(*finding.estimated_gain));
  if (finding.basis == Basis::unknown && !finding.gain) gains.emplace_back("gain unknown");
  return join(gains);
}

std::string describe_launch_times(const Case& measured) {
  double sum_s = 0;
  for (const LaunchShape& launch : measured.launches) sum_s += launch.time_s.value_or(0);
  if (measured.launches.size() < 2 || sum_s <= 0 || measured.status != Status::ok) return "";
  std::vector<std::string> parts;
  for (const LaunchShape& launch : measured.launches) {
    if (!launch.time_s) continue;
    const bool has_namesake =
        std::ranges::count(measured.launches, launch.kernel, &LaunchShape::kernel) > 1;
    const auto place = &launch - measured.launches.data() + 1;
    const auto name = has_namesake ? fmt::format("{} #{}", launch.kernel, place) : launch.kernel;
    parts.push_back(fmt::format(
        "{} {} ({}{})", name, format_seconds(*launch.time_s), format_share(*launch.time_s / sum_s),
        launch.count > 1 ? fmt::format(", {} launches", launch.count) : ""));
  }
  return join(parts);
}

std::string format_tuning(const Tuning& tuning) {
  std::vector<std::string> macros;
  for (const auto& [name, value] : tuning) macros.push_back(fmt::format("{}={}", name, value));
  return join(macros, " ");
}

std::string describe_conditions(const std::vector<std::string>& conditions) {
  return fmt::format("Check that {}: {}", conditions.size() == 1 ? "this holds" : "these hold",
                     join(conditions, " "));
}

std::string describe_device(const Result& result, const Device& device) {
  if (device.type == DeviceType::native) return "plain CPU code";
  if (std::ranges::count(result.devices, device.type, &Device::type) > 1) return device.id;
  if (device.type == DeviceType::gpu) return "the GPU";
  return device.type == DeviceType::cpu ? "OpenCL on the CPU" : device.id;
}

std::string as_opening(std::string words) {
  if (words.find(' ') != std::string::npos) words[0] = static_cast<char>(std::toupper(words[0]));
  return words;
}

std::string describe_bound(Bound bound) {
  return bound == Bound::compute ? "arithmetic" : name_of(bound);
}

bool goes_without_saying(const std::string& variant) {
  return variant == "tuned" || variant == "default";
}

std::string series_name(const CaseKey& key) {
  std::string name = key.workload;
  if (!goes_without_saying(key.variant)) name += " " + key.variant;
  if (key.precision != Precision::f32) name += " " + name_of(key.precision);
  if (key.transfer != Transfer::pinned && key.transfer != Transfer::none)
    name += " " + name_of(key.transfer);
  return name;
}

std::string format_cores(double cores) {
  const double rounded = std::round(cores * 10) / 10;
  return fmt::format("{:g} core{}", rounded, rounded == 1 ? "" : "s");
}

}  // namespace clcompare
