#pragma once

#include "clcompare/layer/steering_format.hpp"
#include "clcompare/plan/patch.hpp"
#include "clcompare/plan/run.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// What a search works with, and the result that it adds to.
struct FixContext {
  const RunPlan& plan;
  Workers& workers;
  Bench& bench;
  Result& result;
  const Observer& observer;
};

/// Looks for changes that make the plan's one job faster on the result's first device. `patch` and
/// the result's fixes always hold the best that has passed all checks, also if this throws
/// Interrupted.
void fix_job(const FixContext& context, PatchContents& patch);

/// How to run a program with its changes in place.
struct ProgramChanges {
  PatchContents patch;
  std::map<std::string, std::filesystem::path> sources;  ///< by the kernels' names
  std::map<std::string, layer::KernelChange> launches;
};

/// For each job of a program, the job files of more launches, on which its changes are checked.
using OtherLaunches = std::map<std::string, std::vector<std::filesystem::path>>;

/// The same for the plan's jobs, which were captured from the result's trace. The changed sources
/// are written below `folder`.
void fix_captured_kernels(const FixContext& context, const OtherLaunches& others,
                          bool keeps_accuracy, const std::filesystem::path& folder,
                          ProgramChanges& changes);

/// For `explain`: tries the rewrites that would cure the causes which the result shows so far.
void try_cures(const FixContext& context);

}  // namespace clcompare
