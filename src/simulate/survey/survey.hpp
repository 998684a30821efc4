#pragma once

#include <map>

#include "simulate/oclgrind.hpp"
#include "simulate/survey/forecast.hpp"

namespace clcompare::simulate {

/// Groups that do one thing which most others do not: they enter a branch, stay far longer in a
/// loop, or go outside a buffer.
struct RareKind {
  double groups = 0;                   ///< in the launch
  std::vector<std::int64_t> examples;  ///< at least one
  bool overruns = false;
};

/// Finds the groups that a sample would miss, by a forecast for all groups, or for as many as the
/// budget allows. It leaves out the first and the last, which every sample has.
class Survey {
 public:
  Survey(const Simulation& simulation, const KernelCode& code, const oclgrind::Size3& groups);

  /// Overruns come first, and then the longest loops.
  const std::vector<RareKind>& rare_kinds() const { return kinds_; }

  /// A group's place among those, if it is rare.
  std::optional<std::size_t> kind_of(std::int64_t group);

  /// False if no group but the first or the last can reach it.
  bool may_reach(const llvm::BasicBlock& block) const;

 private:
  using Levels = Forecast::Levels;

  void find_rare_kinds(const std::map<Levels, RareKind>& alike, double total);

  Forecast forecast_;
  std::vector<RareKind> kinds_;
  std::map<Levels, std::size_t> kind_at_;
  Levels highest_;  ///< of each probe
  bool is_complete_ = false;
};

}  // namespace clcompare::simulate
