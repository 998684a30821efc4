#include "plan/fix/trials.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/edit_verdict.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"
#include "plan/fix/safety.hpp"
#include "plan/inspect/small_sizes.hpp"

namespace clcompare {
namespace {

constexpr SamplingRule only_checking{.max_samples = 0};
constexpr SamplingRule rough_timing{
    .warm_up_s = 0, .budget_s = 0.02, .ceiling_s = 0.05, .min_samples = 3, .max_samples = 9};
constexpr PairRule choosing_rule{
    .tightness = 0.01, .least_s = 0.05, .budget_s = 0.4, .ceiling_s = 4};

/// On a busy machine, a median of this much with no verdict earns more pairs.
constexpr double promising_gain = 1.15;
constexpr int most_rounds_of_pairs = 3;

/// A job that takes longer is tried at a smaller size, if it has one.
constexpr double longest_attempt_s = 0.06;

/// So is one with more data than this, if the smaller size still has half as much. Copying and
/// checking that would take most of the search, and far less would fit a cache.
constexpr std::int64_t most_attempt_bytes = 256 * mebi;

/// One run this long tells whether a change gains nothing.
constexpr double telling_run_s = 0.1;

/// A candidate whose first runs take this many times as long as its base's needs no pairs.
constexpr double hopeless_slowdown = 2;

/// Only pairs can tell a smaller loss on a GPU from a wait for another program's turn.
constexpr double longest_turn_s = 3e-3;

/// Nor does one whose runs all beat both measurements of a slow original by this factor.
constexpr double plain_gain = 3;
constexpr double slow_original_s = 0.05;

constexpr std::uint64_t fresh_seed = 1;

Rejection rejection_of(const Case& failed) {
  switch (failed.status) {
    case Status::wrong:
      return {ChangeOutcome::different_output, "its output differs"};
    case Status::build_failed:
      return {ChangeOutcome::failed, "it does not build"};
    case Status::crashed:
      return {ChangeOutcome::failed, "it crashed"};
    case Status::timed_out:
      return {ChangeOutcome::failed, "it did not end in time"};
    default:
      return {ChangeOutcome::failed, "the device cannot launch it"};
  }
}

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

/// With fewer work-items, the luck of how groups fall on the cores would decide between changes.
bool fills_device(const Instance& instance, const Device& device) {
  constexpr std::int64_t items_for_a_core = 1024;
  return std::ranges::any_of(instance.dispatches, [&](const Dispatch& dispatch) {
    return items_in(dispatch.global) >= items_for_a_core * core_count(device);
  });
}

std::int64_t bytes_of_buffers(const Instance& instance) {
  std::int64_t bytes = 0;
  for (const Buffer& buffer : instance.buffers)
    bytes += static_cast<std::int64_t>(size_bytes(buffer));
  return bytes;
}

/// As one attempt: the changes that `candidate` has beyond those of `base`.
TriedChange describe_attempt(const Revision& base, const Revision& candidate) {
  TriedChange tried{.kernel = candidate.changes.back().kernel};
  for (const ProposedChange& change : std::span(candidate.changes).subspan(base.changes.size())) {
    tried.change += (tried.change.empty() ? "" : ", and ") + change.rewrite.change;
    tried.trades_accuracy |= change.rewrite.trades_accuracy;
    for (const std::string& condition : change.rewrite.conditions) {
      if (std::ranges::count(tried.conditions, condition) == 0)
        tried.conditions.push_back(condition);
    }
  }
  return tried;
}

double modelled_s(const Device& device, const std::vector<Inspection>& kernels) {
  double seconds = 0;
  for (const Inspection& kernel : kernels) seconds += cost_of(device, kernel).seconds;
  return seconds;
}

}  // namespace

Trials::Trials(const Job& job, const Device& device, Task task, Case baseline, Workers& workers)
    : device_(device),
      task_(std::move(task)),
      baseline_(std::move(baseline)),
      workers_(workers),
      candidate_(candidate_with(job, task_, baseline_.tuning).value_or(0)),
      size_(task_.size),
      simulations_(job, device, task_, candidate_, baseline_.passes, workers) {}

void Trials::add_other_launch(const Job& job) {
  other_launches_.emplace_back(job, device_, task_, baseline_, workers_);
}

Choice Trials::choice_at(std::int64_t size, std::uint64_t seed) const {
  Choice choice = choice_for(task_);
  choice.candidate = candidate_;
  choice.n = size;
  choice.seed = seed;
  return choice;
}

Request Trials::request_for(const Job& job, const Choice& choice) const {
  Request request = trial_request(job, device_, task_, candidate_);
  request.choice = choice;
  request.transfer = Transfer::pinned;
  return request;
}

Instance Trials::instance_of(const Job& job) const { return instantiate(job, choice_at(size_)); }

Instance Trials::whole_instance_of(const Job& job) const {
  return instantiate(job, choice_at(task_.size));
}

std::vector<Instance> Trials::all_instances_of(const Job& job) const {
  std::vector<Instance> instances{whole_instance_of(job), instance_of(job)};
  for (const std::int64_t size : other_sizes(job))
    instances.push_back(instantiate(job, choice_at(size)));
  for (const Trials& other : other_launches_) instances.push_back(other.instance_of(other.job()));
  return instances;
}

std::filesystem::path Trials::outputs_folder(const Choice& choice) const {
  return outputs_.path() / fmt::format("{}-{}", choice.n, choice.seed);
}

Case Trials::run_original(const Choice& choice, const SamplingRule& rule) {
  const auto [run, is_new] = original_runs_.try_emplace(outputs_folder(choice));
  if (!is_new) return run->second;
  Request request = request_for(job(), choice);
  request.rule = rule;
  request.save_folder = run->first;
  return run->second = workers_.run(device_.id, request);
}

Case Trials::run_against_original(const Job& job, const Choice& choice, const SamplingRule& rule) {
  Request request = request_for(job, choice);
  request.rule = rule;
  request.expected_folder = outputs_folder(choice);
  request.expected_from = "the original";
  return workers_.run(device_.id, request);
}

std::optional<std::string> Trials::prepare(bool may_shrink) {
  double run_s = baseline_.kernel->median_s;
  for (const std::int64_t size : small_sizes(job(), choice_at(size_))) {
    const Instance next = instantiate(job(), choice_at(size));
    const bool has_much_data = bytes_of_buffers(instance_of(job())) > most_attempt_bytes &&
                               bytes_of_buffers(next) >= most_attempt_bytes / 2;
    if (!may_shrink || (run_s <= longest_attempt_s && !has_much_data) ||
        !fills_device(next, device_))
      break;
    const Case smaller = run_original(choice_at(size), rough_timing);
    // A time that does not fall with the size is that of a device which is no longer filled.
    if (smaller.status != Status::ok || smaller.kernel->median_s > 0.8 * run_s) break;
    size_ = size;
    run_s = smaller.kernel->median_s;
  }
  const Instance instance = instance_of(job());
  if (std::ranges::none_of(instance.buffers, is_read_back)) return "it has no output to check";
  if (run_original(choice_at(size_), rough_timing).status != Status::ok)
    return "it failed when it was run again";
  const std::string weakness = weakness_of_check(instance, outputs_folder(choice_at(size_)));
  if (weakness.empty()) return std::nullopt;
  return "a wrong change would match its output too. `clcompare compare` of it with itself says "
         "why";
}

/// A little above and well below that of the attempts, and as odd as both jobs allow.
std::vector<std::int64_t> Trials::other_sizes(const Job& edited) const {
  if (!job().size.has_n || job().size.is_tied_to_data) return {};
  std::vector<std::int64_t> sizes;
  for (const std::int64_t near : {size_ + size_ / 16 + 2, size_ / 7}) {
    Task task = task_;
    for (std::int64_t unit = job().size.multiple_of; unit <= near; unit *= 2) {
      task.size = (near / unit | 1) * unit;
      if (task.size == size_ || !can_run_at(job(), task) || !can_run_at(edited, task)) continue;
      if (!beyond_memory(job(), device_, task)) sizes.push_back(task.size);
      break;
    }
  }
  return sizes;
}

const std::vector<Inspection>& Trials::original_counts() {
  return counts_of(simulations_.original());
}

const std::vector<Inspection>& Trials::counts_of(Revision& revision) {
  static const std::vector<Inspection> none;
  return can_simulate() ? simulations_.of(revision, size_) : none;
}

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

void Trials::get_ready(std::span<Revision* const> revisions) {
  if (revisions.size() < 2) return;
  if (!runs_on_host(device_) && can_simulate()) {
    std::vector<std::pair<Revision*, std::int64_t>> all;
    all.reserve(revisions.size());
    for (Revision* revision : revisions) all.emplace_back(revision, size_);
    simulations_.run_side_by_side(all);
  }
  // Each helper holds the data of its own run, and makes that anew for each revision.
  constexpr std::int64_t most_bytes = 32 * mebi;
  if (run_original(choice_at(size_), rough_timing).working_set_bytes > most_bytes) return;
  std::vector<EarlyBuild> builds;
  for (Revision* revision : revisions) {
    if (!device_.watchdog_s && !risk_to_gpu(*revision))
      builds.push_back({device_.id, {request_for(revision->job, choice_at(size_))}});
  }
  workers_.build_early(builds);
}

TriedChange Trials::attempt(Revision& base, Revision& candidate, double wanted_gain) {
  TriedChange tried = describe_attempt(base, candidate);
  tried.key = baseline_.key;
  tried.key.size = size_;
  const auto rejected = [&](const Rejection& rejection) {
    tried.outcome = rejection.outcome;
    tried.reason = rejection.reason;
    return tried;
  };
  if (const auto risk = risk_to_gpu(candidate)) return rejected(*risk);
  const Choice choice = choice_at(size_);
  const Case checked = run_against_original(candidate.job, choice, rough_timing);
  if (checked.status != Status::ok) return rejected(rejection_of(checked));
  candidate.rough_s = checked.kernel->median_s;
  candidate.longest_launch_s = longest_launch_s(checked);
  const double base_s = base.rough_s.value_or(run_original(choice, rough_timing).kernel->median_s);
  if (*candidate.rough_s >
      hopeless_slowdown * base_s + (runs_on_host(device_) ? 0 : longest_turn_s))
    return rejected({ChangeOutcome::no_gain, "its first runs took twice as long or more"});
  const double original_s = std::min(base_s, baseline_.kernel->low_s);
  if (base.changes.empty() && size_ == task_.size && original_s > slow_original_s &&
      original_s > plain_gain * checked.kernel->high_s) {
    tried.speedup = original_s / *candidate.rough_s;
    tried.outcome = ChangeOutcome::faster;
    return tried;
  }
  if (wanted_gain > 0 && base_s >= telling_run_s && *candidate.rough_s > 1.05 * base_s) {
    tried.speedup = base_s / *candidate.rough_s;
    tried.outcome = ChangeOutcome::no_gain;
    return tried;
  }
  const auto failure = time_against(base, candidate, wanted_gain, tried);
  return failure ? rejected(*failure) : tried;
}

std::optional<Rejection> Trials::time_against(Revision& base, Revision& candidate,
                                              double wanted_gain, TriedChange& tried) {
  PairRequest request{.a = request_for(base.job, choice_at(size_)),
                      .b = request_for(candidate.job, choice_at(size_)),
                      .rule = choosing_rule,
                      .is_only_timed = true};
  request.rule.wanted_gain = wanted_gain;
  PairedTimes times;
  for (int round = 0; round < most_rounds_of_pairs; ++round) {
    const PairOutcome pair = workers_.run_pair(device_.id, request);
    if (pair.status != Status::ok || pair.times.a_s.empty())
      return rejection_of({.status = pair.status});
    std::ranges::copy(pair.times.a_s, std::back_inserter(times.a_s));
    std::ranges::copy(pair.times.b_s, std::back_inserter(times.b_s));
    const MedianInterval so_far = speedup_of(times);
    if (judge_edit(device_, so_far) != EditVerdict::inconclusive ||
        so_far.median < std::max(promising_gain, wanted_gain))
      break;
  }
  const MedianInterval speedup = speedup_of(times);
  base.rough_s = median(times.a_s);
  candidate.rough_s = median(times.b_s);
  tried.speedup = speedup.median;
  const EditVerdict verdict = judge_edit(device_, speedup);
  tried.outcome = verdict == EditVerdict::faster ? ChangeOutcome::faster : ChangeOutcome::no_gain;
  if (verdict == EditVerdict::inconclusive && speedup.median >= promising_gain)
    tried.reason = "its runs were too few, or scattered too widely";
  return std::nullopt;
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
