#include "plan/bench/tuner.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuning_cache.hpp"

namespace clcompare {
namespace {

constexpr SamplingRule trial_rule{.warm_up_s = 5e-4,
                                  .budget_s = 5e-3,
                                  .ceiling_s = 0.04,
                                  .min_samples = 5,
                                  .converge_samples = 8,
                                  .max_samples = 10};

/// Past this time, launch costs no longer decide, so a candidate that loses by much will go on
/// losing.
constexpr double telling_s = 1e-3;
constexpr double hopeless_factor = 2;

/// A candidate that is shaped for another kind of device is expected to lose, so less time tells.
constexpr double telling_for_another_kind_s = 5e-4;

/// One of a built-in meets this much data only as the winner so far, since each trial must copy and
/// check it all.
constexpr std::size_t costly_trial_bytes = 128 * mebi;

/// Caches do not reorder kernels that mostly compute, so in a long run a smaller lag tells.
constexpr double computing_flops_per_byte = 10;
constexpr double long_computing_s = 10e-3;
constexpr double hopeless_computing_factor = 1.4;

/// If the first candidate takes this long, the others must qualify at smaller sizes: one that is
/// shaped for another kind of device can be a thousand times slower.
constexpr double screening_from_s = 2e-4;

bool suits_another_kind(const Device& device, const Candidate& candidate) {
  const auto kind = device.type == DeviceType::cpu ? DeviceType::cpu : DeviceType::gpu;
  return candidate.suits && candidate.suits != kind;
}

/// Candidates that suit the device, then those that suit any, then the rest.
std::vector<std::size_t> in_order_for(const Device& device, const Variant& variant) {
  std::vector<std::size_t> order(variant.candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const Candidate& candidate = variant.candidates[index];
    return std::pair(suits_another_kind(device, candidate), !candidate.suits);
  });
  return order;
}

void move_to_front(std::vector<std::size_t>& order, std::optional<std::size_t> candidate) {
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t index) { return index == candidate; });
}

bool is_hopeless(const Case& trial, double best_s, bool is_for_another_kind) {
  const double time_s = trial.kernel->median_s;
  const bool computes_long = time_s >= long_computing_s && trial.bytes &&
                             trial.flops > computing_flops_per_byte * *trial.bytes;
  return time_s >= (is_for_another_kind ? telling_for_another_kind_s : telling_s) &&
         time_s >= best_s * (computes_long ? hopeless_computing_factor : hopeless_factor);
}

Trial as_trial(Tuning tuning, const Case& outcome) {
  return {std::move(tuning), outcome.status, outcome.reason,
          outcome.kernel ? std::optional(outcome.kernel->median_s) : std::nullopt};
}

/// Keeps the failure that tells most: the first real one, else the first of any kind.
void note_failure(Pick& pick, std::size_t candidate, const Case& outcome) {
  if (pick.failure && (is_failure(pick.failure->status) || !is_failure(outcome.status))) return;
  pick.candidate = candidate;
  pick.failure = outcome;
}

}  // namespace

std::optional<std::size_t> candidate_with(const Job& job, const Task& task, const Tuning& tuning) {
  const auto& candidates = variant_of(job, task).candidates;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i].tuning == tuning || tuning_of(job, task, i) == tuning) return i;
  }
  return std::nullopt;
}

Tuning tuning_of(const Job& job, const Task& task, std::size_t candidate) {
  auto tuning = variant_of(job, task).candidates.at(candidate).tuning;
  if (task.local.empty()) return tuning;
  auto choice = choice_for(task);
  choice.candidate = candidate;
  for (const auto& [name, value] : instantiate(job, choice).names) {
    if (tuning.contains(name)) tuning[name] = std::to_string(value);
  }
  return tuning;
}

Pick Tuner::pick(const Job& job, const Device& device, const Task& task) {
  const auto& variant = variant_of(job, task);
  const auto given = task.tuning ? candidate_with(job, task, *task.tuning) : std::nullopt;
  const auto order = given ? std::vector{*given} : in_order_for(device, variant);
  // With nothing to choose, a trial only adds guard zones, which our own launches do not need.
  if (order.size() == 1 && job.built_in && task.local.empty()) return {order.front()};
  if (order.size() == 1 || task.search == Search::first)
    return first_that_passes(job, device, task, order);

  const auto entry = tuning_cache_entry(cache_folder_, job, device, task);
  if (const auto cached = read_winner(entry, variant)) {
    auto pick = first_that_passes(job, device, task, {*cached});
    if (!pick.failure) return pick;
  }
  if (task.search == Search::first_valid) return first_that_passes(job, device, task, order);
  auto pick = time_candidates(job, device, task, true);
  if (!pick.failure) write_winner(entry, variant.candidates[pick.candidate]);
  return pick;
}

std::vector<std::size_t> Tuner::likely_candidates(const Job& job, const Device& device,
                                                  const Task& task) const {
  const auto& variant = variant_of(job, task);
  auto known = task.tuning ? candidate_with(job, task, *task.tuning) : std::nullopt;
  if (!known && task.search != Search::first)
    known = read_winner(tuning_cache_entry(cache_folder_, job, device, task), variant);
  if (known) return {*known};
  auto order = in_order_for(device, variant);
  if (task.search != Search::fastest) order.resize(1);
  return order;
}

Tuner::History& Tuner::history_of(const Job& job, const Device& device, const Task& task) {
  return histories_[fmt::format("{} {} {} {} {} {}", device.id, job.locator + job.hash,
                                task.variant, name_of(task.precision), format_range(task.local),
                                task.extra_options)];
}

Case Tuner::try_candidate(const Job& job, const Device& device, const Task& task,
                          std::size_t candidate, bool timed) {
  auto request = trial_request(job, device, task, candidate);
  if (timed) request.rule = trial_rule;
  Case outcome = expectations_.run(job, device, task, request);
  if (timed && device.watchdog_s)
    history_of(job, device, task).launches[candidate].note(task.size, outcome);
  return outcome;
}

std::optional<std::string> Tuner::reason_to_skip(const Job& job, const Device& device,
                                                 const Task& task, std::size_t candidate) {
  const History& history = history_of(job, device, task);
  const auto loser = history.losers.find(candidate);
  if (loser != history.losers.end() && task.size >= loser->second.from_size)
    return loser->second.reason;
  const Instance instance = instantiate(job, choice_for(task));
  if (job.built_in && history.winner && history.winner != candidate &&
      data_bytes(instance) >= costly_trial_bytes &&
      suits_another_kind(device, variant_of(job, task).candidates[candidate]))
    return "it suits another kind of device, and did not win at the size before";
  const auto launches = history.launches.find(candidate);
  if (launches == history.launches.end()) return std::nullopt;
  return launches->second.risk(device, {task.size, instance.flops, instance.bytes});
}

Pick Tuner::first_that_passes(const Job& job, const Device& device, const Task& task,
                              const std::vector<std::size_t>& order) {
  Pick pick;
  for (const auto candidate : order) {
    const auto outcome = try_candidate(job, device, task, candidate, false);
    if (outcome.status == Status::ok) return {.candidate = candidate, .trials = pick.trials};
    if (order.size() > 1) pick.trials.push_back(as_trial(tuning_of(job, task, candidate), outcome));
    note_failure(pick, candidate, outcome);
    if (task.search == Search::first && is_failure(outcome.status)) break;
  }
  return pick;
}

void Tuner::screen_at_smaller_sizes(const Job& job, const Device& device, Task task) {
  const auto size = task.size;
  const auto timed_size = history_of(job, device, task).largest_size;
  // Under a watchdog, even the first screening of a very slow candidate must be short.
  for (const int divisor : device.watchdog_s ? std::vector{4096, 256, 16, 4} : std::vector{16, 4}) {
    task.size = size / divisor / job.size.multiple_of * job.size.multiple_of;
    const bool is_new = job.size.sweep_from && task.size > 4 * timed_size;
    if ((divisor > 16 || job.built_in) && task.size < job.size.sweep_from) continue;
    if (is_new && can_run_at(job, task)) time_candidates(job, device, task, false);
  }
}

Pick Tuner::time_candidates(const Job& job, const Device& device, const Task& task,
                            bool screens_first) {
  auto& history = history_of(job, device, task);
  const Variant& variant = variant_of(job, task);
  auto order = in_order_for(device, variant);
  move_to_front(order, history.winner);

  Pick pick;
  std::map<std::size_t, Case> timed;
  const std::string at_size = job.size.has_n ? " at n = " + format_size(task.size) : "";
  for (const auto candidate : order) {
    if (const auto reason =
            timed.empty() ? std::nullopt : reason_to_skip(job, device, task, candidate)) {
      pick.trials.push_back({tuning_of(job, task, candidate), Status::skipped, *reason});
      continue;
    }
    const auto outcome = try_candidate(job, device, task, candidate, true);
    pick.trials.push_back(as_trial(tuning_of(job, task, candidate), outcome));
    if (outcome.status == Status::ok) {
      timed[candidate] = outcome;
      if (screens_first && timed.size() == 1 && outcome.kernel->median_s > screening_from_s)
        screen_at_smaller_sizes(job, device, task);
    } else {
      note_failure(pick, candidate, outcome);
      if (is_failure(outcome.status)) {
        history.losers[candidate] = {task.size, name_of(outcome.status) + at_size};
      }
    }
  }
  if (timed.empty()) return pick;

  const auto& [winner, best] = *std::ranges::min_element(
      timed, {}, [](const auto& entry) { return entry.second.kernel->median_s; });
  const double best_s = best.kernel->median_s;
  for (const auto& [candidate, trial] : timed) {
    if (!is_hopeless(trial, best_s, suits_another_kind(device, variant.candidates[candidate])))
      continue;
    const double time_s = trial.kernel->median_s;
    history.losers[candidate] = {
        task.size, format_number(time_s / best_s) + " times slower than the best" + at_size};
  }
  history.winner = winner;
  history.largest_size = std::max(history.largest_size, task.size);
  return {.candidate = winner, .trials = pick.trials};
}

}  // namespace clcompare
