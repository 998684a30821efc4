#pragma once

#include <memory>
#include <string>

#include "simulate/oclgrind.hpp"

namespace clcompare::simulate {

/// A kernel as one function, optimised about as a GPU's compiler would.
struct CompiledKernel {
  std::unique_ptr<oclgrind::Context> context;
  std::unique_ptr<oclgrind::Program> program;
  std::unique_ptr<oclgrind::Kernel> kernel;
};

/// Throws a std::runtime_error.
CompiledKernel compile(const std::string& source, const std::string& options,
                       const std::string& kernel);

}  // namespace clcompare::simulate
