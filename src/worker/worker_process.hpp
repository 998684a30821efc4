#pragma once

#include <string>

#include "clcompare/core/child_process.hpp"
#include "clcompare/result/json.hpp"

namespace clcompare {

/// The longest that a worker stays silent while its steps succeed each other.
inline constexpr double heartbeat_spacing_s = 0.05;

/// The parent's handle on one worker.
class WorkerProcess : public ChildProcess {
 public:
  explicit WorkerProcess(const EnvironmentChanges& environment);

  /// Waits for the reply to what was last sent. `timeout_s` is for the start and for each build or
  /// run. A crash, a hang and the worker's own failure all throw a CaseFailure.
  Json await_reply(double timeout_s);

  Json ask(const Json& message, double timeout_s);

  /// About how long the slowest run of the latest request took, or 0 if it had none.
  double longest_run_s() const { return longest_run_s_; }

 private:
  double longest_run_s_ = 0;
};

}  // namespace clcompare
