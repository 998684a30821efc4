#pragma once

#include "simulate/lockstep.hpp"

namespace clcompare::simulate {

struct SampledLaunch {
  Sample sample;
  Tally tally;       ///< scaled to the whole launch
  double scale = 1;  ///< by how much
};

/// Runs work-groups from all over a launch until their mean is settled or the budget is spent. No
/// clock has a say, so the same launch always gives the same counts.
SampledLaunch sample_groups(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
                            const KernelCode& code, MemoryWatch& watch);

}  // namespace clcompare::simulate
