#pragma once

#include <memory>
#include <string>

#include "simulate/oclgrind.hpp"

namespace clcompare::simulate {

enum class Optimisation { like_a_gpu, keep_arrays };

/// A kernel as one function.
struct CompiledKernel {
  std::unique_ptr<oclgrind::Context> context;
  std::unique_ptr<oclgrind::Program> program;
  std::unique_ptr<oclgrind::Kernel> kernel;
};

/// Throws a std::runtime_error.
CompiledKernel compile(const std::string& source, const std::string& options,
                       const std::string& kernel,
                       Optimisation optimisation = Optimisation::like_a_gpu);

}  // namespace clcompare::simulate
