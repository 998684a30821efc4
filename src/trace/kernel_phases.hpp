#pragma once

#include "clcompare/result/program_trace.hpp"
#include "trace/events.hpp"

namespace clcompare {

/// Shares a trace's copies out among its kernels. A copy to the device counts for the next launch
/// of its process, and a readback for the last one.
class KernelPhaseCounter {
 public:
  void add(const ProcessLog& log, const Event& event);

  /// The trace must have its split and its kernels.
  std::vector<KernelPhases> finish(const Trace& trace);

 private:
  struct Process {
    Phases* last_launched = nullptr;
    Phases unclaimed;  ///< by any launch so far
  };

  std::map<std::string, Phases, std::less<>> by_kernel_;
  std::map<const ProcessLog*, Process> processes_;
};

}  // namespace clcompare
