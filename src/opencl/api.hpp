#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS

#include <string>

#include <CL/opencl.hpp>

#include "clcompare/measure/failure.hpp"

namespace clcompare::opencl {

/// "clCreateBuffer failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe(const cl::Error& error);

/// `skipped` for a lack of memory, else `launch-failed`.
CaseFailure as_failure(const cl::Error& error);

/// Runs `action`, and turns an OpenCL error into the end of the case.
template <typename Action>
auto or_fail(Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw as_failure(error);
  }
}

}  // namespace clcompare::opencl
