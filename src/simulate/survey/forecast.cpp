#include "simulate/survey/forecast.hpp"

#include <algorithm>
#include <bit>

namespace clcompare::simulate {

Forecast::Forecast(const Simulation& simulation, const KernelCode& code)
    : columns_(simulation, code) {
  for (const Stretch& stretch : code.stretches) {
    if (!stretch.memory) probe_block(*stretch.last->getParent());
  }
  for (const Stretch& stretch : code.stretches) {
    if (!stretch.memory) {
      for (const llvm::Instruction& instruction : *stretch.last->getParent())
        probe_loop_test(instruction);
    }
  }
  if (simulation.goal == SimulationGoal::counts) return;
  for (const Stretch& stretch : code.stretches) probe_access(*stretch.last);
}

void Forecast::probe_block(const llvm::BasicBlock& block) {
  const Column* reach = columns_.reach_of(block).column;
  if (reach == columns_.reach_of(block.getParent()->getEntryBlock()).column) return;
  const auto same = std::ranges::find(probes_, reach);
  probe_at_[&block] = same - probes_.begin();
  if (same == probes_.end()) probes_.push_back(reach);
}

/// How far a counter starts from what it is compared with tells how long its loop may run.
void Forecast::probe_loop_test(const llvm::Instruction& instruction) {
  const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  if (test == nullptr || !columns_.is_in_loop(*test->getParent())) return;
  const Known left = columns_.value_of(*test->getOperand(0));
  const Known right = columns_.value_of(*test->getOperand(1));
  if (!left || !right || (left.is_exact && right.is_exact)) return;
  const Known reach = columns_.reach_of(*test->getParent());
  probes_.push_back(columns_.compute([=](std::size_t i) {
    const std::uint64_t gap =
        std::uint64_t{0} + std::max(left[i], right[i]) - std::min(left[i], right[i]);
    return reach[i] * std::bit_width(gap) / 2;
  }));
}

void Forecast::probe_access(const llvm::Instruction& instruction) {
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr) return;
  const Known offset = columns_.value_of(*pointer);
  if (!offset) return;
  const Known reach = columns_.reach_of(*instruction.getParent());
  const std::int64_t size_bytes = std::ssize(columns_.memory_of(offset));
  probes_.push_back(columns_.compute([=](std::size_t i) {
    return reach[i] != 0 && (offset[i] < 0 || offset[i] >= size_bytes) ? overrun_level : 0;
  }));
}

Forecast::Levels Forecast::levels_of(std::int64_t group) {
  columns_.evaluate(group);
  Levels levels;
  levels.reserve(probes_.size());
  for (const Column* probe : probes_) levels.push_back(std::ranges::max(*probe));
  return levels;
}

std::optional<std::size_t> Forecast::probe_of(const llvm::BasicBlock& block) const {
  const auto found = probe_at_.find(&block);
  return found == probe_at_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace clcompare::simulate
