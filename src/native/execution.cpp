#include "native/execution.hpp"

#include <algorithm>

#include "clcompare/core/cpu_time.hpp"
#include "native/threads.hpp"

namespace clcompare::native {

HostBlock allocate_guarded(std::size_t size_bytes) {
  auto block = allocate_pageable(size_bytes + 2 * guard_bytes);
  std::ranges::fill(block.memory.first(guard_bytes), guard_byte);
  std::ranges::fill(block.memory.last(guard_bytes), guard_byte);
  block.memory = block.memory.subspan(guard_bytes, size_bytes);
  return block;
}

HostExecution::HostExecution(const Instance& instance, const HostData& data)
    : instance_(instance), data_(data) {
  for (std::size_t i = 0; i < instance.buffers.size() && instance.buffers[i].shared; ++i) {
    const auto& buffer = instance.buffers[i];
    auto memory = is_read_back(buffer) ? data.outputs.at(i) : data.inputs.at(i);
    if (!is_read_back(buffer) && (is_poisoned(buffer) || needs_restoring(buffer))) {
      memory = own_blocks_.emplace_back(allocate_guarded(size_bytes(buffer))).memory;
    }
    arrays_.names.push_back(buffer.name);
    arrays_.memory.push_back(memory);
  }
}

void HostExecution::use(Routine routine, int threads) {
  routine_ = std::move(routine);
  threads_ = threads;
  if (!routine_.has_own_threads) pin_team(threads);
}

double HostExecution::run_and_count_cores() {
  CoreMeter meter;
  double elapsed_s = 0;
  meter.measure([&] { elapsed_s = seconds_taken([&] { kernel(); }); });
  most_cores_used_ = std::max(most_cores_used_, meter.cores());
  return elapsed_s;
}

std::vector<double> HostExecution::profiled_kernel() {
  kernel();
  return {};
}

void HostExecution::poison(Poison poison) {
  for (std::size_t i = 0; i < arrays_.memory.size(); ++i) {
    const auto& buffer = instance_.buffers[i];
    if (is_poisoned(buffer)) poison_memory(arrays_.memory[i], poison, buffer.type.scalar);
  }
}

void HostExecution::restore() {
  // A team of another size would replace the pinned one.
  const bool has_full_team = !routine_.has_own_threads && threads_ == most_threads();
  for (std::size_t i = 0; i < arrays_.memory.size(); ++i) {
    if (!needs_restoring(instance_.buffers[i])) continue;
    if (has_full_team) {
      copy_memory(data_.inputs.at(i), arrays_.memory[i]);
    } else {
      std::ranges::copy(data_.inputs.at(i), arrays_.memory[i].begin());
    }
  }
  // An idle team spins, which takes cores from a library's threads and would count as cores used.
  if (routine_.has_own_threads || threads_ == 1) dismiss_team();
  if (routine_.is_pinned) move_to_own_cpu();
}

Mismatch HostExecution::damaged_guard() {
  for (std::size_t i = 0; i < arrays_.memory.size(); ++i) {
    const auto memory = arrays_.memory[i];
    auto overrun =
        describe_overrun(instance_.buffers[i], {memory.data() - guard_bytes, guard_bytes},
                         {memory.data() + memory.size(), guard_bytes});
    if (overrun) return overrun;
  }
  return std::nullopt;
}

void HostExecution::describe(Case& measured) const {
  measured.tuning = {{"threads", std::to_string(threads_)}};
  measured.most_cores_used = most_cores_used_;
  measured.build_options = routine_.built_with;
  measured.source_hash = routine_.source_hash;
  measured.build_s = routine_.build_s;
}

}  // namespace clcompare::native
