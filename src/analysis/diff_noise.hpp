#pragma once

#include <map>
#include <vector>

#include "clcompare/analysis/diff.hpp"

namespace clcompare {

/// A case that has true times in both runs.
struct CasePair {
  const Device* device = nullptr;  ///< in the new run
  const Case* before = nullptr;
  const Case* after = nullptr;
};

/// How far unchanged code could differ between two runs. docs/ci.md gives the reasoning.
class NoiseModel {
 public:
  explicit NoiseModel(const std::vector<CasePair>& pairs);
  TimeChange weigh(const CasePair& pair, Phase phase) const;
};

}  // namespace clcompare
