#include "clcompare/result/job_files.hpp"

#include <filesystem>

#include "clcompare/result/result.hpp"

namespace clcompare {

const JobFile* job_file_of(const Result& result, std::string_view workload,
                           std::string_view variant) {
  const JobFile* shared = nullptr;
  for (const JobFile& job : result.jobs) {
    if (job.workload != workload) continue;
    if (job.variant == variant) return &job;
    if (job.variant.empty()) shared = &job;
  }
  return shared;
}

std::string storable_path(const std::string& typed) {
  namespace fs = std::filesystem;
  fs::path path = typed;
  if (!path.is_absolute()) return typed;
  if (!path.has_filename()) path = path.parent_path();
  std::error_code ignored;
  const fs::path relative = (fs::weakly_canonical(path.parent_path(), ignored) / path.filename())
                                .lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path.filename() : relative;
}

}  // namespace clcompare
