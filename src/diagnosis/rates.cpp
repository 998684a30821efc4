#include "diagnosis/rates.hpp"

#include <fmt/core.h>

#include "clcompare/core/units.hpp"

namespace clcompare {

std::optional<double> roof_rate(const Device& device, const Case& measured, Bound bound) {
  return bound == Bound::compute ? flop_roof(device.roofs, measured.key.precision)
                                 : device.roofs.memory_bytes_per_s;
}

std::string format_rate(double rate, Bound bound) {
  return bound == Bound::compute ? format_flop_rate(rate) : format_bandwidth(rate);
}

std::string describe_rate(const Examined& subject) {
  const Placement& placement = *subject.placement;
  const Bound bound = placement.kernel_bound;
  const auto rate = bound == Bound::compute ? placement.flops_per_s : placement.bytes_per_s;
  const auto roof = bound == Bound::compute ? roof_rate(subject.device, subject.measured, bound)
                                            : placement.roof_bytes_per_s;
  std::string text =
      fmt::format("It reaches {} under a {} roof of {}", format_rate(rate.value_or(0), bound),
                  name_of(bound), format_rate(roof.value_or(0), bound));
  constexpr double telling_intensity = 1e5;  // beyond this, memory plays no part
  if (placement.flops_per_byte > 0.0 && placement.flops_per_byte < telling_intensity) {
    text += fmt::format(", at {} operations a byte", format_number(*placement.flops_per_byte));
  }
  const double launch_s = subject.device.roofs.launch_s.value_or(0);
  if (launch_s > 0.05 * subject.kernel_s) {
    text +=
        fmt::format(". That share leaves out {}, which any launch takes", format_seconds(launch_s));
  }
  return text + ".";
}

}  // namespace clcompare
