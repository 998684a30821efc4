#pragma once

#include "report/run.hpp"

namespace clcompare::report {

/// "NVIDIA H200 against Intel Xeon", or "OpenCL on Intel Xeon".
std::string describe_contest(const Result& result);

/// "a GPU: NVIDIA H200 (NVIDIA CUDA, driver 580.1, 132 compute units)"
std::string describe_hardware(const Device& device);

/// "From clcompare 1.1, on Intel Xeon, 16 cores, 128 GiB, Debian 12, 2026-05-01."
std::string describe_origin(const Result& result);

NamedDevice name_device(const Run& run, const Device& device);

}  // namespace clcompare::report
