#pragma once

#include <llvm/IR/Function.h>

#include "clcompare/simulate/kernel_reading.hpp"

namespace clcompare::simulate {

/// As Simulator::read_kernels.
std::vector<KernelReading> read_kernels(const std::string& source, const std::string& options);

/// Sets the signature, and gives each parameter a use that holds its structs.
void read_parameters(const llvm::Function& kernel, KernelReading& reading);

}  // namespace clcompare::simulate
