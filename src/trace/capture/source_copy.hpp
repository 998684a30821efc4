#pragma once

#include "trace/capture/staged_launch.hpp"

namespace clcompare {

struct CopiedSource {
  std::string file_name;
  std::string options;  ///< less -I, since all that is included lies beside the source
};

/// Writes a launch's source and the files that it includes into a job's folder.
CopiedSource copy_source(const StagedLaunch& launch, const std::string& kernel,
                         const std::filesystem::path& job_folder);

}  // namespace clcompare
