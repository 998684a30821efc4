#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clcompare/core/child_process.hpp"

namespace clcompare::opencl {

/// An OpenCL driver that is registered on this machine. Nothing here loads one.
struct Driver {
  std::string origin;   ///< what registers it: "pocl.icd", "OCL_ICD_FILENAMES"
  std::string library;  ///< as the loader would pass it to dlopen
  std::string problem;  ///< why its registration is of no use
};

/// What either loader, ocl-icd or Khronos', would load.
std::vector<Driver> registered_drivers();

/// Cuts the paths in a message such as dlerror's down to file names, since people post results.
std::string without_folders(const std::string& message);

/// The environment in which either loader sees this driver alone. Writes to `scratch_folder`.
EnvironmentChanges isolate(const Driver& driver, const std::filesystem::path& scratch_folder);

}  // namespace clcompare::opencl
