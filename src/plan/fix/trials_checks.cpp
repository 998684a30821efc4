// How Trials tells whether a revision is safe to run, and right for other data.

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/watchdog.hpp"
#include "plan/fix/safety.hpp"
#include "plan/fix/trials.hpp"

namespace clcompare {
namespace {

constexpr SamplingRule only_checking{.max_samples = 0};
constexpr std::uint64_t fresh_seed = 1;

bool has_random_data(const Instance& instance) {
  const auto is_random = [](const Fill& fill) {
    return fill.kind == FillKind::random || fill.kind == FillKind::sorted_distinct ||
           fill.kind == FillKind::unit_vector;
  };
  return std::ranges::any_of(instance.buffers, [&](const Buffer& buffer) {
    return buffer.fill &&
           (is_random(*buffer.fill) || std::ranges::any_of(buffer.fill->of_fields, is_random));
  });
}

double modelled_s(const Device& device, const std::vector<Inspection>& kernels) {
  double seconds = 0;
  for (const Inspection& kernel : kernels) seconds += cost_of(device, kernel).seconds;
  return seconds;
}

}  // namespace

std::optional<Rejection> Trials::new_fault(Revision& revision, std::int64_t size) {
  const auto doubt = doubt_from_simulation(revision, simulations_.of(simulations_.original(), size),
                                           simulations_.of(revision, size), device_);
  return doubt ? std::optional(Rejection{ChangeOutcome::unsafe, *doubt}) : std::nullopt;
}

/// On a CPU a stray access or an endless loop costs only a worker.
std::optional<Rejection> Trials::risk_to_gpu(Revision& revision) {
  if (runs_on_host(device_)) return std::nullopt;
  double slowdown = hopeless_slowdown;
  if (can_simulate()) {
    if (auto fault = new_fault(revision, size_)) return fault;
    const double original_s = modelled_s(device_, original_counts());
    if (original_s > 0)
      slowdown = std::max(slowdown, modelled_s(device_, counts_of(revision)) / original_s);
  } else if (!only_changes_arithmetic(revision.changes.back())) {
    return Rejection{ChangeOutcome::unsafe, "only the simulator could rule out an overrun"};
  }
  slowdown *= static_cast<double>(revision.changes.back().rewrite.launch.elements_per_item);
  const double launch_s = longest_launch_s(run_original(choice_at(size_), rough_timing));
  if (const auto risk = watchdog_risk(device_, slowdown * launch_s))
    return Rejection{ChangeOutcome::unsafe, *risk};
  return std::nullopt;
}

/// The last comparison runs at the job's own size, where a gain at a smaller one may not hold.
std::optional<Rejection> Trials::risk_at_own_size(const Revision& revision) {
  if (size_ == task_.size) return std::nullopt;
  const double growth =
      longest_launch_s(baseline_) / longest_launch_s(run_original(choice_at(size_), rough_timing));
  const auto risk = watchdog_risk(device_, growth * revision.longest_launch_s);
  return risk ? std::optional(Rejection{ChangeOutcome::unsafe, *risk}) : std::nullopt;
}

std::optional<Rejection> Trials::check_as_other_launch(const Revision& of_captured) {
  auto revision = revised_alike(job(), of_captured);
  if (!revision) return Rejection{ChangeOutcome::failed, "the launch cannot take it"};
  if (can_simulate()) {
    if (auto fault = new_fault(*revision, size_)) return fault;
  }
  const bool is_on_gpu = !runs_on_host(device_);
  if (run_original(choice_at(size_), is_on_gpu ? rough_timing : only_checking).status !=
      Status::ok) {
    if (can_simulate() || !is_on_gpu) return std::nullopt;
    return Rejection{ChangeOutcome::unsafe, "it could not be checked"};
  }
  if (auto risk = risk_to_gpu(*revision)) return risk;
  const Case checked = run_against_original(revision->job, choice_at(size_), only_checking);
  return checked.status == Status::ok ? std::nullopt : std::optional(rejection_of(checked));
}

std::optional<Rejection> Trials::check_elsewhere(Revision& revision,
                                                 std::vector<std::string>& checks) {
  if (auto risk = risk_at_own_size(revision)) return risk;
  const bool is_on_gpu = !runs_on_host(device_);
  const bool has_fresh_data = has_random_data(instance_of(job()));
  std::vector<std::int64_t> sizes = other_sizes(revision.job);
  const bool has_other_sizes = !sizes.empty();
  if (can_simulate()) {
    Revision& original = simulations_.original();
    std::vector<std::pair<Revision*, std::int64_t>> all{{&original, task_.size},
                                                        {&revision, task_.size}};
    for (const std::int64_t size : sizes)
      all.insert(all.end(), {{&original, size}, {&revision, size}});
    if (is_on_gpu) simulations_.run_side_by_side(all);
    // A size at which the original itself goes astray can show nothing, and could harm a GPU.
    const auto is_unfit = [&](std::int64_t size) {
      return (is_on_gpu || size == sizes.back()) &&
             goes_astray(simulations_.of(original, size), original_counts(), device_);
    };
    std::vector<std::int64_t> fit;
    std::ranges::remove_copy_if(sizes, std::back_inserter(fit), is_unfit);
    sizes = fit;
    std::vector<std::int64_t> simulated{sizes.empty() ? size_ : sizes.back()};
    if (is_on_gpu) (simulated = sizes).push_back(task_.size);
    for (const std::int64_t size : simulated) {
      if (auto fault = new_fault(revision, size)) return fault;
    }
  } else if (is_on_gpu) {
    sizes.clear();
  }
  if (sizes.empty() && has_fresh_data) sizes.push_back(size_);

  std::vector<std::string> matched;
  for (const std::int64_t size : sizes) {
    const Choice choice = choice_at(size, fresh_seed);
    if (run_original(choice, only_checking).status != Status::ok) continue;
    const Case checked = run_against_original(revision.job, choice, only_checking);
    if (checked.status != Status::ok) {
      Rejection rejection = rejection_of(checked);
      rejection.reason += size == size_ ? " on other data" : " at n = " + format_size(size);
      return rejection;
    }
    if (size != size_) matched.push_back(format_size(size));
    if (checks.empty() && has_fresh_data) checks.emplace_back("on fresh data");
  }
  if (revision.changes.back().launch.pads && has_other_sizes && matched.empty())
    return Rejection{ChangeOutcome::unsafe, "no size could show that a larger range is harmless"};
  if (!matched.empty()) checks.push_back("at n = " + join(matched, " and "));
  for (Trials& other : other_launches_) {
    if (auto rejection = other.check_as_other_launch(revision)) {
      rejection->reason = "in another of the program's launches, " + rejection->reason;
      return rejection;
    }
  }
  if (!other_launches_.empty()) checks.emplace_back("on other launches");
  if (can_simulate()) checks.emplace_back("in the simulator");
  return std::nullopt;
}

}  // namespace clcompare
