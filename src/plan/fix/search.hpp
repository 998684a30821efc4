#pragma once

#include <functional>

#include "plan/fix/trials.hpp"

namespace clcompare {

/// A revision whose last change was faster, and passed all checks.
struct KeptRevision {
  Revision revision;
  std::vector<std::string> checks;
};

struct KernelSearch {
  std::string kernel;
  double budget_s = 0;  ///< no attempt starts after that
  std::function<bool(const Revision& base, const Program& program, const ProposedChange& change)>
      allows;
  double least_gain = 1.04;  ///< of a change that is worth its place in a patch

  /// If it is set, a last check of a revision that was so much faster.
  std::function<std::optional<Rejection>(const Revision& revision, double speedup)> objection;

  std::function<void(double share_done, const std::string& activity)> progress;
  std::function<void(const std::string& warning)> warn;
  std::function<void(const KeptRevision& best)> on_kept;
};

/// Keeps the best change that it finds, and goes on from there, until none gains or the time is
/// spent. Gives the revisions that it kept, in order, and adds each attempt to `tried`.
std::vector<KeptRevision> search_changes(const KernelSearch& search, Revision start, Trials& trials,
                                         Workers& workers, std::vector<TriedChange>& tried);

}  // namespace clcompare
