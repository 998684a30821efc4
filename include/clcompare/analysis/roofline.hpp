#pragma once

#include <optional>
#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// What limits a case. `latency` is the fixed cost of launches and of starting copies.
enum class Bound { memory, cache, compute, link, latency };
constexpr auto spellings(Bound /*tag*/) {
  return std::array{"memory", "cache", "compute", "link", "latency"};
}

/// An ok case's place under its device's roofs.
struct Placement {
  std::optional<double> flops_per_byte;
  std::optional<double> flops_per_s;
  std::optional<double> bytes_per_s;
  std::optional<double> roof_bytes_per_s;  ///< the bandwidth that it is held against
  double roof_s = 0;  ///< the least time in which the roofs allow the kernels to run
  double share_of_roof = 0;
  Bound kernel_bound = Bound::memory;
  Bound round_trip_bound = Bound::memory;
};

/// Whether a kernel has little left to gain.
bool is_near_roof(const Placement& placement);

/// By more than the noise of two measurements.
bool is_past_roof(const Placement& placement);

/// The bandwidth that data of this size can reach: a cache's where it fits in one.
std::optional<double> bandwidth_roof(const Roofs& roofs, std::int64_t working_set_bytes);
std::optional<double> flop_roof(const Roofs& roofs, Precision precision);

/// The plateaus of the working-set curve that stand clear of memory and of each other, fastest
/// first, each with the largest size that reaches it.
std::vector<WorkingSetPoint> cache_roofs(const Roofs& roofs);

/// The part of a timed case that no smaller size would save.
struct FixedCosts {
  double launches_s = 0;
  double copies_s = 0;
};
FixedCosts fixed_costs(const Device& device, const Case& measured);

/// Empty if the case is not ok, counts no work or crosses the link, or the device lacks the roofs.
std::optional<Placement> place_on_roofline(const Device& device, const Case& measured);

/// Whether a case beats the roof for its working set by so much that its time cannot be true.
bool is_implausible(const Device& device, const Case& measured);

/// Whether a case may be ranked, plotted or given a speed-up.
inline bool is_rankable(const Device& device, const Case& measured) {
  return measured.status == Status::ok && measured.kernel && measured.total &&
         !is_implausible(device, measured);
}

}  // namespace clcompare
