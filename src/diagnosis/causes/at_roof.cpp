#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rates.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

std::optional<Finding> at_roof(const Examined& subject) {
  const auto& placement = subject.placement;
  if (!placement || placement->kernel_bound == Bound::latency || !is_near_roof(*placement)) {
    return std::nullopt;
  }
  const bool is_compute = placement->kernel_bound == Bound::compute;
  Finding cause{.code = is_compute ? FindingCode::compute_bound : FindingCode::memory_bound,
                .weight_s = roof_weight * subject.kernel_s};
  cause.message = fmt::format(
      "The kernel reaches {} of the speed that the device's {} allows, which is its roof.",
      format_share(placement->share_of_roof), describe_bound(placement->kernel_bound));
  cause.evidence = describe_rate(subject);
  if (is_past_roof(*placement)) {
    cause.message = fmt::format(
        "The kernel is {} faster than the roof that was measured for the device's {}.",
        format_factor(placement->share_of_roof), describe_bound(placement->kernel_bound));
    cause.evidence +=
        " A cache may help it, its count of work may be too high, or the machine was busier when "
        "the roof was measured.";
  }
  constexpr double well_tuned_share = 0.75;
  cause.advice = placement->share_of_roof >= well_tuned_share
                     ? "Little is left to tune. A large gain"
                     : fmt::format("Tuning can gain {} at most. More",
                                   format_factor(1 / placement->share_of_roof));
  cause.advice +=
      is_compute
          ? " needs fewer operations or a faster device."
          : " needs fewer bytes: fuse kernels that pass over the same data, or use smaller types.";
  const double copying_s = copies_s(subject.measured);
  if (!subject.measured.zero_copy && copying_s >= 0.25 * subject.total_s &&
      copying_s <= subject.kernel_s) {
    cause.advice += fmt::format(" The copies take {} of the time, so {} if you can.",
                                format_share(copying_s / subject.total_s),
                                is_judged_mapped(subject.measured) ? "map the buffers instead"
                                                                   : "keep the data on the device");
  }
  return cause;
}

}  // namespace

const Rule at_roof_rule{.conclude = at_roof, .yields_to_faults = true};

}  // namespace clcompare
