#pragma once

#include <filesystem>

#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// Asks all registered drivers at once, each in a process of its own, and gives out the ids.
Discovery discover_devices(const std::filesystem::path& scratch_folder, double timeout_s);

}  // namespace clcompare
