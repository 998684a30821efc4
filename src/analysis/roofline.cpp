#include "clcompare/analysis/roofline.hpp"

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"

namespace clcompare {
namespace {

/// A bandwidth this far above memory's is a cache's.
constexpr double cache_lead = 1.3;

/// A launch that waits in the queue behind another costs about this share of one that is waited
/// for. It sorts cases into kinds, and is no part of any roof.
constexpr double queued_launch_share = 0.3;

/// Copies this small take the same time whatever their size.
constexpr std::int64_t tiny_copy_bytes = 16'384;

/// Where a latency is read off the case itself, more than this is a busy machine and no latency.
constexpr double longest_latency_s = 1e-4;

/// How far a time must beat a measured roof before it is disbelieved.
constexpr double roof_margin = 4;

/// What caches can add to memory's bandwidth, where they were not measured.
constexpr double unmeasured_cache_lead = 16;

/// Rates that are several times beyond any hardware.
struct Limits {
  double bytes_per_s;
  double flops_per_s;
};

Limits physical_limits(const Device& device) {
  if (!runs_on_host(device)) return {2e14, 2e15};
  const double cores = device.compute_units > 0 ? device.compute_units : 256;
  return {1e12 * cores, 4e12 * cores};
}

/// The bytes that a case cannot avoid moving. Counted bytes beyond the working set are re-reads,
/// which registers may serve. With none counted, there are still the outputs to write.
double unavoidable_bytes(const Case& measured) {
  if (!measured.bytes || measured.work_from == WorkSource::counted)
    return std::max(0.0, 1.0 * measured.readback_bytes - measured.to_device_bytes);
  if (measured.working_set_bytes <= 0) return *measured.bytes;
  return std::min<double>(*measured.bytes, measured.working_set_bytes);
}

double copy_latency_s(const std::optional<double>& latency_s, const std::optional<Timing>& phase,
                      std::int64_t copies, std::int64_t size_bytes) {
  if (!phase) return 0;
  if (size_bytes <= tiny_copy_bytes) return std::min(phase->median_s, longest_latency_s * copies);
  return std::min(phase->median_s, latency_s.value_or(0) * copies);
}

std::optional<double> positive(const std::optional<double>& value) {
  return value > 0.0 ? value : std::nullopt;
}

/// Between the last sample that fits a cache and the first that does not, only the case's own rate
/// tells which side it is on.
std::optional<double> bandwidth_for(const Roofs& roofs, const Case& measured) {
  const auto above = std::ranges::lower_bound(roofs.working_sets, measured.working_set_bytes, {},
                                              &WorkingSetPoint::size_bytes);
  const double memory_bytes_per_s = roofs.memory_bytes_per_s.value_or(0);
  if (above != roofs.working_sets.end() && above->bytes_per_s < cache_lead * memory_bytes_per_s &&
      measured.bytes.value_or(0) / measured.kernel->median_s <= memory_bytes_per_s) {
    return memory_bytes_per_s;
  }
  return bandwidth_roof(roofs, measured.working_set_bytes);
}

}  // namespace

bool is_near_roof(const Placement& placement) {
  // The compute roof counts fused multiply-adds, so other arithmetic can reach only half of it.
  return placement.share_of_roof >= (placement.kernel_bound == Bound::compute ? 0.4 : 0.5);
}

bool is_past_roof(const Placement& placement) { return placement.share_of_roof > 1.05; }

std::optional<double> bandwidth_roof(const Roofs& roofs, std::int64_t working_set_bytes) {
  // The curve was sampled at a few sizes, and latency bends its small end down. So take the best
  // of the sample below this size and of all above it.
  double best = 0;
  for (const WorkingSetPoint& point : roofs.working_sets) {
    best = point.size_bytes <= working_set_bytes ? point.bytes_per_s
                                                 : std::max(best, point.bytes_per_s);
  }
  return positive(std::max(best, roofs.memory_bytes_per_s.value_or(0)));
}

std::optional<double> flop_roof(const Roofs& roofs, Precision precision) {
  return positive(precision == Precision::f64 ? roofs.f64_flops_per_s : roofs.f32_flops_per_s);
}

std::vector<WorkingSetPoint> cache_roofs(const Roofs& roofs) {
  constexpr double plateau_rise = 1.2;
  constexpr double level_step = 1.6;
  const auto& curve = roofs.working_sets;
  const auto peak = std::ranges::max_element(curve, {}, &WorkingSetPoint::bytes_per_s);
  std::vector<WorkingSetPoint> levels;
  double below_bytes_per_s =
      roofs.memory_bytes_per_s.value_or(curve.empty() ? 0 : curve.back().bytes_per_s);
  for (auto point = curve.end(); point != peak;) {
    --point;
    const bool is_plateau =
        point == peak || (point - 1)->bytes_per_s < plateau_rise * point->bytes_per_s;
    if (is_plateau && point->bytes_per_s >= level_step * below_bytes_per_s) {
      levels.push_back(*point);
      below_bytes_per_s = point->bytes_per_s;
    }
  }
  std::ranges::reverse(levels);
  return levels;
}

FixedCosts fixed_costs(const Device& device, const Case& measured) {
  if (device.type == DeviceType::native) return {};
  const Roofs& roofs = device.roofs;
  const double kernel_s = measured.kernel->median_s;
  double launches = 0;
  for (const LaunchShape& launch : measured.launches) launches += launch.count;

  double launches_s = 0;
  if (roofs.launch_s) {
    // A loop with `until` waits after each pass.
    const double waits = std::max<double>(1, measured.passes.value_or(1));
    launches_s = *roofs.launch_s * (waits + queued_launch_share * std::max(0.0, launches - waits));
  } else if (measured.kernel_device) {
    launches_s = std::clamp(kernel_s - measured.kernel_device->median_s, 0.0,
                            longest_latency_s * std::max(1.0, launches));
  }
  const double starts_s = copy_latency_s(roofs.to_device_latency_s, measured.to_device,
                                         measured.to_device_copies, measured.to_device_bytes) +
                          copy_latency_s(roofs.readback_latency_s, measured.readback,
                                         measured.readback_copies, measured.readback_bytes);
  return {std::min({launches_s, kernel_s, measured.total->median_s}),
          std::min(starts_s, copies_s(measured))};
}

std::optional<Placement> place_on_roofline(const Device& device, const Case& measured) {
  if (!is_timed(measured) || measured.kernel->median_s <= 0) return std::nullopt;
  if (kernel_crosses_link(device, measured)) return std::nullopt;
  const auto flops = positive(measured.flops);
  const auto bytes = positive(measured.bytes);
  const auto bandwidth = bandwidth_for(device.roofs, measured);
  const auto flop_rate = flop_roof(device.roofs, measured.key.precision);
  if ((!flops && !bytes) || (bytes && !bandwidth) || (flops && !flop_rate)) return std::nullopt;

  const double kernel_s = measured.kernel->median_s;
  Placement placement{.roof_bytes_per_s = bandwidth};
  if (flops) placement.flops_per_s = *flops / kernel_s;
  if (bytes) placement.bytes_per_s = *bytes / kernel_s;
  if (flops && bytes) placement.flops_per_byte = *flops / *bytes;

  const double memory_s = bytes ? *bytes / *bandwidth : 0;
  const double compute_s = flops ? *flops / *flop_rate : 0;
  const double work_s = std::max(memory_s, compute_s);
  // The launch latency is typical, not a limit: a case that was launched sooner is at its roof.
  const double launch_s = device.type == DeviceType::native ? 0 : device.roofs.launch_s.value_or(0);
  placement.roof_s = std::max(work_s, std::min(work_s + launch_s, kernel_s));
  placement.share_of_roof = placement.roof_s / kernel_s;

  const FixedCosts fixed = fixed_costs(device, measured);
  if (fixed.launches_s > work_s && 2 * fixed.launches_s >= kernel_s) {
    placement.kernel_bound = Bound::latency;
  } else if (compute_s > memory_s) {
    placement.kernel_bound = Bound::compute;
  } else if (*bandwidth > cache_lead * device.roofs.memory_bytes_per_s.value_or(*bandwidth)) {
    placement.kernel_bound = Bound::cache;
  }
  placement.round_trip_bound = placement.kernel_bound;
  if (copies_s(measured) > kernel_s) {
    const bool mostly_fixed = measured.zero_copy || 2 * fixed.copies_s >= copies_s(measured);
    placement.round_trip_bound = mostly_fixed ? Bound::latency : Bound::link;
  }
  return placement;
}

bool is_implausible(const Device& device, const Case& measured) {
  if (!is_timed(measured)) return false;
  Limits limits = physical_limits(device);
  if (const auto roof = bandwidth_roof(device.roofs, measured.working_set_bytes)) {
    const double cache_allowance = device.roofs.working_sets.empty() ? unmeasured_cache_lead : 1;
    limits.bytes_per_s = std::min(limits.bytes_per_s, *roof * roof_margin * cache_allowance);
  }
  if (const auto roof = flop_roof(device.roofs, measured.key.precision)) {
    limits.flops_per_s = std::min(limits.flops_per_s, *roof * roof_margin);
  }
  // No driver takes a launch and reports its end in less.
  const double least_launch_s = device.type == DeviceType::native ? 0 : 1e-7;
  // A driver's compiler may rightly drop work that the simulator counted.
  const double flops = measured.work_from == WorkSource::counted ? 0 : measured.flops.value_or(0);
  const double least_s = std::max({unavoidable_bytes(measured) / limits.bytes_per_s,
                                   flops / limits.flops_per_s, least_launch_s});
  return std::min(measured.kernel->median_s, best_round_trip(measured).median_s) <= least_s;
}

}  // namespace clcompare
