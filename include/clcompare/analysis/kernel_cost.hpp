#pragma once

#include <array>
#include <vector>

#include "clcompare/result/result.hpp"
#include "clcompare/result/roof_kinds.hpp"

namespace clcompare {

// Turns counts into seconds by a device's roofs. docs/inspect.md has the model and its limits.

/// The GPU that weighs the counts where no real one is given.
Device typical_gpu();

/// The device's roofs, with a usual figure for each that the model reads and that was not measured.
Roofs with_usual_roofs(const Device& device);

/// The parts of a device that work side by side.
enum class Resource { arithmetic, functions, near_memory, shared_cache, memory, atomics };
inline constexpr std::size_t resource_count = 6;

/// For how many seconds some code keeps each Resource busy.
using Load = std::array<double, resource_count>;

struct LineCost {
  double seconds = 0;  ///< its part of the kernel's time
  Resource main_resource = Resource::arithmetic;
};

struct KernelCost {
  double seconds = 0;
  Load load{};
  std::vector<LineCost> lines;  ///< as in the inspection
};

/// Whether lanes that read different places of __constant memory must take turns. Of real GPUs
/// that holds only for NVIDIA's. The typical GPU is taken to be one.
bool serialises_constants(const Device& device);

/// It reads a line's accesses to memory from its `arrays`, so that those alone need to be changed
/// to see what a fix would gain.
KernelCost cost_of(const Device& device, const Inspection& inspection);

/// What a line's time mostly goes to: "arithmetic", "local memory".
std::string describe_cost(const InspectedLine& line, const LineCost& cost);

/// The roofs beyond the usual ones on which the cost of this kernel depends.
std::vector<RoofField> roofs_that_matter(const Device& device, const Inspection& inspection);

}  // namespace clcompare
