#include "cli/saved.hpp"

#include <algorithm>
#include <filesystem>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/result/file.hpp"

namespace clcompare {
namespace {

/// A job's path starts where the run was made, which is often the result's folder and not this one.
void find_jobs_beside(const std::filesystem::path& path, Result& result) {
  for (JobFile& job : result.jobs) {
    std::error_code ignored;
    const auto beside = path.parent_path() / job.file;
    if (!std::filesystem::exists(job.file, ignored) && std::filesystem::exists(beside, ignored))
      job.typed = beside;
  }
}

/// Older files do not hold them.
void add_built_in_meanings(Result& result) {
  for (const std::string& name : built_in_workloads()) {
    const auto is_of_it = [&](const Case& measured) { return measured.key.workload == name; };
    if (job_file_of(result, name) == nullptr && std::ranges::any_of(result.cases, is_of_it))
      result.size_meanings.try_emplace(name, load_job(name).size.meaning);
  }
}

}  // namespace

Result reopen_result(const std::string& path) {
  Result result = load_result(path);
  find_jobs_beside(path, result);
  add_built_in_meanings(result);
  draw_conclusions(result);
  return result;
}

}  // namespace clcompare
