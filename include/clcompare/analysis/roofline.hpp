#pragma once

#include <optional>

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
  double roof_s = 0;  ///< the least time in which the roofs allow the kernels to run
  double share_of_roof = 0;
  Bound kernel_bound = Bound::memory;
  Bound round_trip_bound = Bound::memory;
};

/// Empty if the case is not ok, counts no work, or the device lacks the roofs.
std::optional<Placement> place_on_roofline(const Device& device, const Case& measured);

/// Whether a case beats the roof for its working set by so much that its time cannot be true.
bool is_implausible(const Device& device, const Case& measured);

}  // namespace clcompare
