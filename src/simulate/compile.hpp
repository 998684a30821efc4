#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "simulate/oclgrind.hpp"

namespace clcompare::simulate {

enum class Optimisation { like_a_gpu, as_written };

/// A kernel as one function.
struct CompiledKernel {
  std::unique_ptr<oclgrind::Context> context;
  std::unique_ptr<oclgrind::Program> program;
  std::unique_ptr<oclgrind::Kernel> kernel;
};

struct CompileError : std::runtime_error {
  CompileError(const std::string& summary, std::string whole_log)
      : std::runtime_error(summary), log(std::move(whole_log)) {}
  std::string log;
};

/// Hands over each kernel as one function, otherwise as it is written. Throws a CompileError.
void for_each_kernel(const std::string& source, const std::string& options,
                     const std::function<void(const llvm::Function&)>& read);

/// Throws a std::runtime_error.
CompiledKernel compile(const std::string& source, const std::string& options,
                       const std::string& kernel,
                       Optimisation optimisation = Optimisation::like_a_gpu);

}  // namespace clcompare::simulate
