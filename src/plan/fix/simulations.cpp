#include "plan/fix/simulations.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/inspect/inspector.hpp"
#include "plan/inspect/side_by_side.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t instructions_of_a_simulation = 1'000'000;
constexpr std::int64_t instructions_for_long_items = 8'000'000;

/// A faster version may take more of the simulator's steps, as when it moves vectors lane by lane.
constexpr std::int64_t allowance_for_a_revision = 3;

bool is_cut_short(const Inspection& kernel) { return kernel.sample.is_cut_short; }

}  // namespace

Simulations::Simulations(const Job& job, Device device, Task task, std::size_t candidate,
                         std::optional<std::int64_t> passes, Workers& workers)
    : original_{job},
      device_(std::move(device)),
      task_(std::move(task)),
      candidate_(candidate),
      passes_(passes),
      workers_(workers),
      instructions_(instructions_of_a_simulation) {}

std::vector<Inspection> Simulations::simulate(const Job& job, std::int64_t size,
                                              Workers& workers) const {
  Task task = task_;
  task.size = size;
  Choice choice = choice_for(task);
  choice.candidate = candidate_;
  const auto kernels = std::ssize(kernels_of(instantiate(job, choice)));
  const auto simulate_within = [&](std::int64_t instructions) {
    const InspectionSetup setup{
        .candidate = candidate_,
        .passes = passes_,
        .budget_for = [&](const std::string&) { return instructions / kernels; },
        // A GPU may not run any launch of a revision before the simulator has.
        .data_device =
            [&] { return runs_on_host(device_) ? std::optional(device_) : std::nullopt; }};
    return inspect_kernels(job, task, setup, workers);
  };
  auto simulated = simulate_within(instructions_);
  if (&job == &original_.job || std::ranges::none_of(simulated, is_cut_short)) return simulated;
  return simulate_within(allowance_for_a_revision * instructions_);
}

const std::vector<Inspection>& Simulations::of(Revision& revision, std::int64_t size) {
  if (!revision.simulations.contains(size))
    revision.simulations.emplace(size, simulate(revision.job, size, workers_));
  return revision.simulations[size];
}

void Simulations::run_side_by_side(const std::vector<std::pair<Revision*, std::int64_t>>& all) {
  if (workers_.parallel_builds() < 2) return;
  std::vector<std::optional<std::vector<Inspection>>> simulated(all.size());
  std::vector<std::function<void(Workers&)>> tasks;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].first->simulations.contains(all[i].second)) continue;
    tasks.emplace_back(
        [&, i](Workers& own) { simulated[i] = simulate(all[i].first->job, all[i].second, own); });
  }
  simulate_side_by_side(tasks, workers_.timeout_s());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (simulated[i]) all[i].first->simulations.emplace(all[i].second, std::move(*simulated[i]));
  }
}

bool Simulations::can_run_original(std::int64_t size) {
  if (!why_not_.empty()) return false;
  try {
    if (std::ranges::any_of(of(original_, size), is_cut_short) &&
        std::exchange(instructions_, instructions_for_long_items) != instructions_for_long_items)
      original_.simulations.clear();
    for (const Inspection& kernel : of(original_, size)) {
      if (!kernel.problem.empty() || is_cut_short(kernel))
        why_not_ = fmt::format("the simulator cannot run `{}` to its end", kernel.kernel);
    }
  } catch (const NoSimulatorError& error) {
    why_not_ = error.what();
  }
  return why_not_.empty();
}

}  // namespace clcompare
