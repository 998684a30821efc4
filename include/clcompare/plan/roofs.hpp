#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clcompare/plan/bench.hpp"
#include "clcompare/result/roof_kinds.hpp"

namespace clcompare {

/// The roofs to measure. Each probe that gives one of them runs, and fills all that it gives.
struct RoofRequest {
  std::vector<RoofField> roofs;
  bool quick = false;
  bool with_intensities = false;  ///< the sweep across the ridge, which needs the memory roof

  /// Called before each probe, if it is set.
  std::function<void(double share_done, const std::string& probe)> progress;

  std::vector<std::string> functions;  ///< for `calls_per_s`; those with no probe are left out
};

std::vector<RoofField> all_roofs();

/// Adds the roofs that `device.roofs` lacks and has not been asked for before. A probe that fails
/// or does not apply leaves its roofs empty, with a note. If this throws Interrupted, the roofs
/// that were finished stay.
void add_roofs(Bench& bench, Device& device, const RoofRequest& request);

/// The roofs of every run: memory, f32, f64, and for an OpenCL device the link and the launch.
Roofs measure_roofs(Bench& bench, const Device& device, bool quick);

/// On a shared machine, other users may have slowed a CPU's memory probe. So where a case has
/// passed the memory roof, the probe runs again at the case's size. Only the probe can raise the
/// roof.
void probe_again_if_passed(Bench& bench, Device& device, const Case& measured, bool quick);

/// The kernels that `measure_roofs` will most likely launch.
std::vector<Intent> usual_probes(Bench& bench, const Device& device, bool quick);

}  // namespace clcompare
