#pragma once

#include "simulate/survey/columns.hpp"

namespace clcompare::simulate {

/// Tells what a group will do without running it. Each of its probes gives a level: 1 if a block
/// may be reached, the logarithm of a loop's length, or overrun_level.
class Forecast {
 public:
  using Levels = std::vector<std::uint8_t>;
  static constexpr std::uint8_t overrun_level = 255;

  /// It probes for overruns only where the goal is to find faults.
  Forecast(const Simulation& simulation, const KernelCode& code);

  Levels levels_of(std::int64_t group);

  std::size_t probes() const { return probes_.size(); }
  std::optional<std::size_t> probe_of(const llvm::BasicBlock& block) const;

  /// What one group costs.
  double steps() const { return columns_.steps(); }

 private:
  void probe_block(const llvm::BasicBlock& block);
  void probe_loop_test(const llvm::Instruction& instruction);
  void probe_access(const llvm::Instruction& instruction);

  Columns columns_;
  std::vector<const Column*> probes_;  ///< the level is the largest value of a column
  llvm::DenseMap<const llvm::BasicBlock*, std::size_t> probe_at_;
};

}  // namespace clcompare::simulate
