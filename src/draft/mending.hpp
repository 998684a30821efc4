#pragma once

#include "draft/trial.hpp"

namespace clcompare {

/// Runs a sketch at a size, for about so many instructions.
using Try = std::function<SketchTrial(const Sketch& sketch, std::int64_t n, std::int64_t budget)>;

/// It takes most kernels whole at the sizes that are tried.
inline constexpr std::int64_t trial_budget = 3'000'000;

/// The least that devices have.
inline constexpr std::int64_t sure_local_bytes = 32 << 10;
inline constexpr std::int64_t sure_constant_bytes = 64 << 10;

/// Changes one choice at a time, for as long as that leaves fewer faults, and records those that
/// stay as problems. False if the simulator cannot run the kernels at all.
bool mend(Sketch& sketch, const Try& attempt);

/// Measures each array's count and access, and the sizes at which the sketch is right.
void measure_sizes(Sketch& sketch, const Try& attempt);

}  // namespace clcompare
