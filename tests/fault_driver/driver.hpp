#pragma once

// An OpenCL driver that shows PoCL's device as a GPU, with the faults that FAULT_* environment
// variables ask for. README.md lists them.

#include <optional>
#include <string>

#include <CL/cl_icd.h>

namespace fault_driver {

/// PoCL's own functions.
extern cl_icd_dispatch pocl;

/// Empty where the variable is not set.
std::string setting(const char* variable);
std::optional<cl_ulong> number_setting(const char* variable);

/// Does not return if `fault` is "crash" or "hang".
void crash_or_hang(const std::string& fault);

void replace_queries(cl_icd_dispatch& table);
void replace_commands(cl_icd_dispatch& table);

}  // namespace fault_driver
