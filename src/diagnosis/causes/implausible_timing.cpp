#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rates.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {

Finding implausible_timing(const Device& device, const Case& measured) {
  const double claimed_s = std::min(measured.kernel->median_s, best_round_trip(measured).median_s);
  Finding cause{.code = FindingCode::implausible_timing};
  cause.message = fmt::format("{} is faster than the hardware allows, so it earns no speed-up.",
                              format_seconds(claimed_s));
  std::vector<std::string> rates;
  const auto add_rate = [&](const std::optional<double>& count, Bound bound) {
    if (!(count > 0.0) || claimed_s <= 0) return;
    const auto roof = bound == Bound::compute
                          ? roof_rate(device, measured, bound)
                          : bandwidth_roof(device.roofs, measured.working_set_bytes);
    rates.push_back(format_rate(*count / claimed_s, bound) +
                    (roof ? " under a roof of " + format_rate(*roof, bound) : ""));
  };
  add_rate(measured.bytes, Bound::memory);
  add_rate(measured.flops, Bound::compute);
  cause.evidence = rates.empty() ? "That is too short to launch the work and write its output."
                                 : "That would be " + join(rates, ", and ") + ".";
  cause.advice =
      "Make sure that the result is used, so that the compiler cannot remove the work; that the "
      "clock stops only after clFinish; and that [work] counts no more than the code does.";
  return cause;
}

}  // namespace clcompare
