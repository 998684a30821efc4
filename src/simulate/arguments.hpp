#pragma once

#include <list>
#include <map>

#include "clcompare/simulate/simulator.hpp"
#include "simulate/compile.hpp"

namespace clcompare::simulate {

/// What must live for as long as the kernel runs.
struct BoundArguments {
  std::map<std::size_t, std::size_t> buffer_at;  ///< the job's buffer for each allocation
  std::list<oclgrind::Image> images;
};

/// Throws a std::runtime_error if the arguments do not fit the kernel's parameters.
BoundArguments bind_arguments(const Simulation& simulation, const CompiledKernel& compiled);

}  // namespace clcompare::simulate
