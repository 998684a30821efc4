#pragma once

#include "clcompare/core/files.hpp"
#include "clcompare/trace/trace.hpp"
#include "clcompare/worker/workers.hpp"
#include "trace/capture/staged_launch.hpp"
#include "trace/summary.hpp"

namespace clcompare {

/// Where the launches that the layer saves wait for the program's end, and the folder that their
/// jobs then go to. Only the user can read either.
class CaptureFolder {
 public:
  /// Throws an InputError if the folder for the jobs holds files, is in use, or cannot be made.
  CaptureFolder(const TraceRequest& request, const std::filesystem::path& scratch_folder);
  ~CaptureFolder();
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;

  void add_variables(EnvironmentChanges& environment) const;

  /// Drops the saved launches if the program is about to need their room.
  void give_way_on_disk();

  /// Gives each costly kernel of the outcome a job, or the reason why it has none.
  void write_jobs(const std::vector<KindTotal>& kinds, Workers& workers, const Discovery& discovery,
                  TraceOutcome& outcome);

 private:
  void take_named_folder();
  void take_first_free_folder();
  std::filesystem::path make_job_folder(const std::string& kernel, const StagedLaunch& launch);

  const TraceRequest& request_;
  std::filesystem::path staging_folder_;
  std::uintmax_t least_free_bytes_ = 0;
  bool has_given_way_ = false;

  std::filesystem::path folder_;  ///< empty until one is taken
  bool is_new_ = false;
  std::optional<FileLock> lock_;
};

}  // namespace clcompare
