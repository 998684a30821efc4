// How Trials tells whether a revision is faster.

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/edit_verdict.hpp"
#include "clcompare/core/units.hpp"
#include "plan/bench/watchdog.hpp"
#include "plan/fix/trials.hpp"

namespace clcompare {
namespace {

constexpr PairRule choosing_rule{
    .tightness = 0.01, .least_s = 0.05, .budget_s = 0.4, .ceiling_s = 4};

/// On a busy machine, a median of this much with no verdict earns more pairs.
constexpr double promising_gain = 1.15;
constexpr int most_rounds_of_pairs = 3;

/// One run this long tells whether a change gains nothing.
constexpr double telling_run_s = 0.1;

/// Only pairs can tell a smaller loss on a GPU from a wait for another program's turn.
constexpr double longest_turn_s = 3e-3;

/// Nor does one whose runs all beat both measurements of a slow original by this factor.
constexpr double plain_gain = 3;
constexpr double slow_original_s = 0.05;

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

}  // namespace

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

}  // namespace clcompare
