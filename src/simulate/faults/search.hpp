#pragma once

#include "simulate/memory_watch.hpp"

namespace clcompare::simulate {

/// Runs the groups of a launch that the simulation's goal asks for. Gives their faults, and what
/// the search covered and cost.
Inspection search_groups(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
                         const KernelCode& code, MemoryWatch& watch);

}  // namespace clcompare::simulate
