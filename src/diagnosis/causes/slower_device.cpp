#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rates.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

/// It says more than the roof does, so it comes just before that.
constexpr double slower_device_weight = roof_weight + 0.01;

std::optional<Finding> slower_device(const Examined& subject) {
  const auto resident = compare_with_baseline(subject.index, subject.measured, Scenario::resident);
  const auto& placement = subject.placement;
  if (!resident || resident->standing != Comparison::Standing::behind || !placement ||
      placement->kernel_bound == Bound::latency) {
    return std::nullopt;
  }
  const Device& baseline = *subject.index.baseline_device(subject.measured.key.workload);
  const Bound bound = placement->kernel_bound == Bound::compute ? Bound::compute : Bound::memory;
  const auto ours = roof_rate(subject.device, subject.measured, bound);
  const auto theirs = roof_rate(baseline, subject.measured, bound);
  constexpr double clear_lead = 1.25;
  const double work_s = placement->roof_s - subject.device.roofs.launch_s.value_or(0);
  if (!ours || !theirs || *theirs < clear_lead * *ours || work_s < resident->baseline_s) {
    return std::nullopt;
  }
  Finding cause{.code = FindingCode::slower_device,
                .weight_s = slower_device_weight * subject.kernel_s};
  cause.message = fmt::format("For this work the device is simply slower than {}.", baseline.id);
  cause.evidence = fmt::format(
      "Its {} roof is {} against {}. Even at its roof the kernel would take {}, and {} takes {}.",
      name_of(bound), format_rate(*ours, bound), format_rate(*theirs, bound),
      format_seconds(placement->roof_s), baseline.id, format_seconds(resident->baseline_s));
  cause.advice = fmt::format("Run it on {}: no change to the kernel will win here.", baseline.id);
  return cause;
}

}  // namespace

const Rule slower_device_rule{slower_device};

}  // namespace clcompare
