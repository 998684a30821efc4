#pragma once

#include <filesystem>

#include "clcompare/core/child_process.hpp"

namespace clcompare {

/// How a program comes to load the layer.
struct LoaderSetting {
  EnvironmentChanges environment;
  std::filesystem::path vendors;  ///< what the loader opens first, before it loads any driver
  bool has_layers = true;         ///< false if this machine has no loader that takes them
};

/// Whether a loader's file is of one that takes layers.
bool takes_layers(const std::filesystem::path& loader);

/// Where the loader that a command would get ignores layers, as CUDA's does, this puts another
/// before it, and with `keeps_drivers` gives it the same drivers in the same order. The files for
/// that go into `scratch_folder`.
LoaderSetting set_up_loader(const std::vector<std::string>& words,
                            const std::filesystem::path& scratch_folder, bool keeps_drivers);

}  // namespace clcompare
