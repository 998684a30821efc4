#pragma once

// An OpenCL driver that shows PoCL's device as a GPU, with the faults that FAULT_* environment
// variables ask for. README.md lists them.

#include <optional>
#include <string>

#include <CL/cl_icd.h>

namespace fault_driver {

/// PoCL's own functions.
extern cl_icd_dispatch pocl;

/// The variable's value, or else that of FAULT_PROFILE for it. Empty where neither has one.
std::string setting(const char* variable);
std::optional<cl_ulong> number_setting(const char* variable);

std::string profile_setting(const std::string& profile, const char* variable);

/// Does not return if `fault` is "crash" or "hang".
void crash_or_hang(const std::string& fault);

/// Creates a buffer in video memory or the host's, as FAULT_HOST_BUFFERS and the free memory say.
cl_mem place_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error);
cl_ulong free_video_bytes();

/// What a kernel loses by reaching across the link for this buffer.
double link_delay_s(cl_mem buffer);

void replace_mapping(cl_icd_dispatch& table);
void replace_queries(cl_icd_dispatch& table);
void replace_commands(cl_icd_dispatch& table);

}  // namespace fault_driver
