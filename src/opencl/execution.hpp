#pragma once

#include <memory>

#include "clcompare/measure/backend.hpp"
#include "opencl/programs.hpp"

namespace clcompare::opencl {

/// Checks the launches and allocates the buffers. All arguments must outlive the execution.
std::unique_ptr<Execution> make_execution(const OpenDevice& device, const BuiltPrograms& built,
                                          const Instance& instance, const HostData& data,
                                          const Setup& setup);

}  // namespace clcompare::opencl
