#pragma once

#include "simulate/kernel_code.hpp"

namespace clcompare::simulate {

/// Sets what the search for faults must know of each MemoryStep. `unreliable` has the arguments
/// whose contents may differ from those of a real run.
void add_access_facts(KernelCode& code, const ArgumentSet& unreliable);

}  // namespace clcompare::simulate
