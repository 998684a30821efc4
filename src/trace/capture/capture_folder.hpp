#pragma once

#include "clcompare/trace/trace.hpp"
#include "clcompare/worker/workers.hpp"
#include "trace/summary.hpp"

namespace clcompare {

/// The folder of --capture. The layer's files lie within it until this goes out of scope, and if it
/// was made only for them, it goes too.
class CaptureFolder {
 public:
  /// Throws an InputError if the folder holds files, or cannot be made.
  explicit CaptureFolder(const TraceRequest& request);
  ~CaptureFolder();
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;

  void add_variables(EnvironmentChanges& environment) const;

  /// Gives each costly kernel of the outcome a job, or the reason why it has none.
  void write_jobs(const std::vector<KindTotal>& kinds, Workers& workers, const Discovery& discovery,
                  TraceOutcome& outcome) const;

 private:
  const TraceRequest& request_;
  std::filesystem::path folder_;
  std::filesystem::path staging_folder_;
  bool is_new_;
};

}  // namespace clcompare
