#pragma once

#include "simulate/sampling.hpp"

namespace clcompare::simulate {

/// Sums what a sampled launch did by source line.
Inspection sum_by_line(const SampledLaunch& sampled, const KernelCode& code,
                       const MemoryWatch& watch);

}  // namespace clcompare::simulate
