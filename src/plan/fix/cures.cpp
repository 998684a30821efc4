// `explain` runs the cure of a finding before it prints that finding.

#include <algorithm>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/diagnosis/tried_cures.hpp"
#include "clcompare/plan/fix.hpp"
#include "plan/fix/proposals.hpp"

namespace clcompare {
namespace {

constexpr std::size_t most_cures_of_a_finding = 3;

/// An attempt runs the job up to about twenty times, and a slow job about five times.
constexpr double longest_job_to_cure_s = 2;

bool is_cure_for(const Finding& finding, const ProposedChange& change) {
  const Rewrite& rewrite = change.rewrite;
  const auto is_its_code = [&](FindingCode code) { return finding.code == code; };
  const bool is_there =
      finding.lines.empty() || rewrite.lines.empty() ||
      (std::filesystem::path(rewrite.file).filename() ==
           std::filesystem::path(finding.file).filename() &&
       std::ranges::find_first_of(rewrite.lines, finding.lines) != rewrite.lines.end());
  return !rewrite.edits.empty() && std::ranges::any_of(rewrite.cures, is_its_code) && is_there;
}

const Inspection* counts_of_kernel(const std::vector<Inspection>& all, const CaseKey* key,
                                   const std::string& kernel) {
  const auto found = std::ranges::find_if(all, [&](const Inspection& one) {
    return one.kernel == kernel && (key == nullptr || one.key == *key) && one.problem.empty();
  });
  return found == all.end() ? nullptr : &*found;
}

/// Empty where the counts alone do not show the fault even before the change.
std::optional<bool> is_fault_gone(const Finding& finding, Trials& trials, Revision& cured) {
  const auto shows_it = [&](const std::vector<Inspection>& all) -> std::optional<bool> {
    const Inspection* counts = counts_of_kernel(all, nullptr, finding.kernel);
    if (counts == nullptr) return std::nullopt;
    return std::ranges::count(causes_in_counts(trials.device(), *counts), finding.code) > 0;
  };
  if (shows_it(trials.original_counts()) != true) return std::nullopt;
  const auto is_left = shows_it(trials.counts_of(cured));
  return is_left ? std::optional(!*is_left) : std::nullopt;
}

/// The trials of one case, which get ready only once a finding has a cure.
struct CaseTrials {
  CaseTrials(const FixContext& context, const Job& job, const Device& device, const Case& measured)
      : trials(job, device, task_to_repeat(context.plan, measured), measured, context.workers),
        original{job} {}

  Trials trials;
  Revision original;
  std::optional<bool> is_ready;
  std::map<std::string, KernelProposals> proposed;  ///< by kernel
};

std::vector<Revision> cures_of(const Finding& finding, const FixContext& context, CaseTrials& own) {
  const auto [proposed, is_new] = own.proposed.try_emplace(finding.kernel);
  if (is_new) {
    proposed->second =
        propose_changes(own.trials, own.original, finding.kernel,
                        counts_of_kernel(context.result.inspections, &finding.key, finding.kernel),
                        /*may_pad=*/false, context.workers);
  }
  std::vector<Revision> cures;
  for (const ProposedChange& change : proposed->second.changes) {
    // A forced work-group size would not follow a change of the range.
    const bool is_overruled = changes_launch(change) && !context.plan.local.empty();
    if (!is_cure_for(finding, change) || is_overruled) continue;
    if (auto cured = revised(own.original, proposed->second.program, change))
      cures.push_back(std::move(*cured));
    if (cures.size() == most_cures_of_a_finding) break;
  }
  return cures;
}

/// `time_spent` gives the share of the budget that is gone.
void try_cures_of(const Finding& finding, const FixContext& context, CaseTrials& own,
                  const std::function<double()>& time_spent) {
  std::vector<Revision> cures = cures_of(finding, context, own);
  if (cures.empty()) return;
  const auto announce = [&](const Revision& cured) {
    context.observer.progress(std::min(1.0, time_spent()), "trying " + finding.kernel + " " +
                                                               cured.changes.back().rewrite.change);
  };
  announce(cures.front());
  if (!own.is_ready) own.is_ready = !own.trials.prepare(/*may_shrink=*/false);
  if (!*own.is_ready) return;
  // Each must be simulated before it reaches a GPU, and spare cores do all in the time of one.
  if (!runs_on_host(own.trials.device()) && context.workers.parallel_builds() > 1) {
    std::vector<Revision*> all;
    all.reserve(cures.size());
    for (Revision& cured : cures) all.push_back(&cured);
    own.trials.get_ready(all);
  }
  std::vector<TriedChange>& recorded = context.result.tried_changes;
  std::vector<std::pair<std::size_t, Revision*>> unconvincing;
  for (Revision& cured : cures) {
    announce(cured);
    TriedChange tried = own.trials.attempt(own.original, cured);
    tried.tests = name_of(finding.code);
    const bool has_gained = tried.outcome == ChangeOutcome::faster;
    if (has_gained) tried.edit = changed_lines_of(cured);
    // A median that is well above 1 and has no verdict is noise, which refutes nothing.
    if (has_gained || !(tried.speedup >= least_confirming_gain)) {
      if (has_gained || tried.outcome == ChangeOutcome::no_gain)
        unconvincing.emplace_back(recorded.size(), &cured);
      recorded.push_back(tried);
    }
    if (is_convincing(tried)) return;
    if (time_spent() >= 1) break;
  }
  // Only now does it matter whether they removed the fault, which takes a simulation of each.
  for (const auto& [place, cured] : unconvincing)
    recorded[place].removes_fault = is_fault_gone(finding, own.trials, *cured);
}

/// What a finding has at stake, as a share of the program if its kernel is one's.
double stake_of_cure(const RunPlan& plan, const Result& result, const Finding& finding) {
  const auto kernel = plan.in_program.find(finding.key.workload);
  const auto measured = std::ranges::find(result.cases, finding.key, &Case::key);
  if (kernel == plan.in_program.end() || measured == result.cases.end() || !is_timed(*measured))
    return finding.weight_s;
  return kernel->second.share * finding.weight_s / measured->kernel->median_s;
}

}  // namespace

void try_cures(const FixContext& context) {
  const double budget_s = context.plan.quick ? 4 : 10;
  const Stopwatch watch;
  const auto time_spent = [&] { return watch.elapsed_s() / budget_s; };
  const Result& result = context.result;
  std::vector<Finding> findings = find_causes(result);
  std::ranges::stable_sort(findings, std::greater<>(), [&](const Finding& finding) {
    return stake_of_cure(context.plan, result, finding);
  });
  std::map<CaseKey, CaseTrials> by_case;
  for (const Finding& finding : findings) {
    const auto job = std::ranges::find(context.plan.jobs, finding.key.workload, &Job::name);
    const auto measured = std::ranges::find(result.cases, finding.key, &Case::key);
    if (time_spent() >= 1 || finding.kernel.empty() ||
        has_trait(finding.code, FindingTrait::is_error) || job == context.plan.jobs.end() ||
        job->built_in || measured == result.cases.end() || !is_timed(*measured) ||
        measured->kernel->median_s > longest_job_to_cure_s ||
        !is_worth_speeding_up(context.plan, finding.key))
      continue;
    const Device& device = *std::ranges::find(result.devices, finding.key.device, &Device::id);
    CaseTrials& own =
        by_case.try_emplace(finding.key, context, *job, device, *measured).first->second;
    try_cures_of(finding, context, own, time_spent);
    context.observer.changed();
  }
}

}  // namespace clcompare
