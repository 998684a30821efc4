#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "clcompare/core/child_process.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// The variables that steady a device's timings, with the user's own value where there is one.
std::map<std::string, std::string> timing_settings(const FoundDevice& found);

/// Those settings, the device's driver alone, and compiler caches in `folder`.
EnvironmentChanges worker_environment(const FoundDevice& found,
                                      const std::filesystem::path& folder);

/// The same for a worker that only builds, beside others of its kind.
EnvironmentChanges helper_environment(const FoundDevice& found,
                                      const std::filesystem::path& folder);

/// Oclgrind takes its settings from variables, and the user may have set some.
EnvironmentChanges simulator_environment();

}  // namespace clcompare
