#include "plan/fix/job_fixer.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/wording.hpp"
#include "plan/run/series.hpp"

namespace clcompare {
namespace {

ComparePlan plan_for_original(RunPlan plan, const Job& job) {
  plan.jobs = {job};
  if (!plan.sizes) plan.sizes = SizeRequest{{job.size.default_size}};
  const PlannedSeries series = plan_series(plan).front();
  return {.versions = {{series.task.variant, job, series.task.variant}},
          .sizes = {series.sizes.back()},
          .precision = series.task.precision,
          .quick = plan.quick,
          .tune = plan.tune};
}

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (std::ranges::count(list, text) == 0) list.push_back(text);
}

/// Of the changes from `first` on.
Fix fix_of(const KeptRevision& kept, std::size_t first, const Case& baseline) {
  const Job& job = kept.revision.job;
  Fix fix{
      .workload = job.name, .kernel = kept.revision.changes.back().kernel, .checks = kept.checks};
  const auto changes = std::span(kept.revision.changes).subspan(first);
  for (const ProposedChange& change : changes) {
    const auto replaces_it = [&](const ProposedChange& later) {
      return &later > &change && !later.launch.local.empty();
    };
    if (change.rewrite.kind != "work-group" || std::ranges::none_of(changes, replaces_it))
      add_once(fix.changes, change.rewrite.change);
    for (const std::string& condition : change.rewrite.conditions)
      add_once(fix.conditions, condition);
    fix.trades_accuracy |= change.rewrite.trades_accuracy;
  }
  if (job.variants.size() > 1) {
    fix.conditions.push_back(fmt::format(
        "The change suits the other variants too: only \"{}\" was run.", baseline.key.variant));
  }
  if (!baseline.tuning.empty()) {
    fix.conditions.push_back(fmt::format("The change suits any other tuning too: only {} was run.",
                                         format_tuning(baseline.tuning)));
  }
  return fix;
}

}  // namespace

double search_budget_s(const RunPlan& plan, const Device& device) {
  return (runs_on_host(device) ? 60.0 : 35.0) / (plan.quick ? 3 : 1);
}

JobFixer::JobFixer(const FixContext& context, const Job& job, const Device& device)
    : context_(context), device_(device), plan_(plan_for_original(context.plan, job)) {
  context.observer.progress(0, "measuring " + job.name);
  original_.emplace(measure_version(plan_, plan_.versions.front(), device, plan_.sizes.front(),
                                    context.bench, nullptr));
  const Case& baseline = original_->outcome;
  std::erase_if(context.result.cases, [&](const Case& one) { return one.key == baseline.key; });
  context.result.cases.push_back(baseline);
  context.observer.changed();
  if (!is_timed(baseline)) return;
  trials_.emplace(job, device, task_to_repeat(context.plan, baseline), baseline, context.workers);
  if (const auto problem = trials_->prepare(/*may_shrink=*/true)) {
    warn(fmt::format("No change to {} was tried, since {}.", job.name, *problem));
    trials_.reset();
    return;
  }
  context.observer.progress(0, "simulating " + job.name);
  if (!trials_->can_simulate()) {
    warn(fmt::format("No change was checked for races and overruns, since {}.",
                     trials_->why_no_simulator()));
  }
  for (const Inspection& kernel : trials_->original_counts()) {
    for (const KernelFault& fault : kernel.faults) {
      warn(fmt::format(
          "`{}` has a fault ({}) that no change here mends. `clcompare inspect` shows it.",
          kernel.kernel, name_of(fault.kind)));
    }
  }
}

void JobFixer::warn(const std::string& warning) const {
  add_once(context_.result.warnings, warning);
}

EditComparison JobFixer::compare(const Job* before, const Job& after) {
  const std::string& variant = plan_.versions.front().variant;
  const auto measure = [&](const Version& version) {
    // Only the original's tuning has been through the simulator.
    return measure_version(plan_, version, device_, plan_.sizes.front(), context_.bench,
                           &*original_, /*may_retune=*/false);
  };
  const Version old_version{variant, before == nullptr ? trials_->job() : *before, variant};
  const Version new_version{"patched", after, variant};
  const Measured a = before == nullptr ? *original_ : measure(old_version);
  Measured b = measure(new_version);
  return compare_pair(plan_, context_.workers, device_, a, b);
}

Revision JobFixer::improve(KernelSearch search, const Revision& start, const Job* before,
                           const OnBest& on_best) {
  std::vector<Fix>& fixes = context_.result.fixes;
  const std::size_t place = fixes.size();
  search.progress = context_.observer.progress;
  search.warn = [&](const std::string& warning) { warn(warning); };
  search.on_kept = [&](const KeptRevision& best) {
    fixes.resize(place);
    on_best(best.revision,
            &fixes.emplace_back(fix_of(best, start.changes.size(), trials_->baseline())));
    context_.observer.changed();
  };
  std::vector<TriedChange>& tried = context_.result.tried_changes;
  auto kept = search_changes(search, start, *trials_, context_.workers, tried);

  // The figures of the search favour whatever was lucky, and may be those of a smaller size.
  for (; !kept.empty(); kept.pop_back()) {
    search.on_kept(kept.back());
    context_.observer.progress(1, "measuring the changes to " + search.kernel);
    EditComparison fresh = compare(before, kept.back().revision.job);
    if (fresh.verdict == EditVerdict::inconclusive && fresh.speedup > search.least_gain)
      fresh = compare(before, kept.back().revision.job);
    const bool is_faster = fresh.verdict == EditVerdict::faster;
    if (is_faster && fresh.speedup >= std::sqrt(search.least_gain)) {
      fixes.back().speedup = fresh.speedup;
      fixes.back().low = fresh.low;
      fixes.back().high = fresh.high;
      context_.result.comparisons.push_back(fresh);
      return kept.back().revision;
    }
    TriedChange& last = *std::find_if(tried.rbegin(), tried.rend(), [](const TriedChange& one) {
      return one.outcome == ChangeOutcome::kept;
    });
    last.outcome = fresh.speedup ? ChangeOutcome::no_gain : ChangeOutcome::failed;
    if (fresh.verdict == EditVerdict::different_output)
      last.outcome = ChangeOutcome::different_output;
    last.reason = is_faster ? "it gained too little in the last comparison"
                            : "the last comparison was " + name_of(fresh.verdict);
    last.speedup.reset();
  }
  fixes.resize(place);
  on_best(start, nullptr);
  return start;
}

}  // namespace clcompare
