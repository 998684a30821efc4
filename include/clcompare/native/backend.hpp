#pragma once

#include <filesystem>
#include <memory>

#include "clcompare/measure/backend.hpp"
#include "clcompare/native/workload.hpp"

namespace clcompare::native {

Device host_device();

/// The native side of a built-in job; null if there is none.
const Workload* find_workload(const std::string& name);

/// Runs built-in baselines, and users' functions, which it builds in `scratch_folder`.
std::unique_ptr<Backend> open_host(const std::filesystem::path& scratch_folder);

}  // namespace clcompare::native
