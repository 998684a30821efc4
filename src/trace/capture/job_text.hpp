#pragma once

#include "trace/capture/parameters.hpp"

namespace clcompare {

/// Copies a launch's data into the job's folder, and gives the job file's text. If it `replays` the
/// launch, it learns which outputs are overwritten. Throws an InputError that says what a job
/// cannot hold. The names of the data's files start with `prefix`, which needs `replays` off.
std::string make_job(Workers& workers, const StagedLaunch& launch, const CapturedKernel& kernel,
                     const std::string& description, const std::filesystem::path& job_folder,
                     bool replays, const std::string& prefix = "");

/// An argument that is neither a buffer nor an image, as `args` has it: "int(4)".
std::string value_argument(const StagedLaunch& launch, std::size_t index,
                           const CapturedParameter& parameter);

}  // namespace clcompare
