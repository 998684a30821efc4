#pragma once

#include <vector>

#include "clcompare/analysis/diff.hpp"

namespace clcompare {

/// A case that has true times in both runs.
struct CasePair {
  const Device* device = nullptr;  ///< in the new run
  const Case* before = nullptr;
  const Case* after = nullptr;
};

/// For each pair, in order, how a phase changed and how far unchanged code could have.
/// docs/ci.md gives the rules, and tools/diff-trial measures how well they do.
std::vector<TimeChange> weigh_changes(const std::vector<CasePair>& pairs, Phase phase);

}  // namespace clcompare
