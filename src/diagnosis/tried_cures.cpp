// What a run of its cure says of a finding. This comes after all rules, and overrules the model.

#include "clcompare/diagnosis/tried_cures.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "diagnosis/line_rules.hpp"

namespace clcompare {
namespace {

/// The speed-up of a kernel, if only that changed in a job with the given speed-up.
double gain_of_kernel(const Case& measured, const TriedChange& tried) {
  const double share = share_of_time(measured, tried.kernel).value_or(1);
  const double left = share - (1 - 1 / *tried.speedup);
  // The shares come from other runs, so they cannot settle what is left of a small kernel.
  return left > 0.1 * share || share > 0.999 ? share / left : std::max(10.0, *tried.speedup);
}

void confirm_finding(const Case& measured, const TriedChange& tried, Finding& finding) {
  const bool is_alone = share_of_time(measured, tried.kernel).value_or(1) > 0.999;
  finding.gain = tried.speedup;
  finding.gain_kind = GainKind::rerun;
  finding.basis = Basis::measured;
  finding.estimated_gain.reset();
  const double gained_s = measured.kernel->median_s * (1 - 1 / *tried.speedup);
  finding.seconds = gained_s;
  // A cure of a part of the fault must not put it behind a smaller one.
  finding.weight_s = tried.removes_fault == true ? gained_s : std::max(gained_s, finding.weight_s);
  finding.edit = tried.edit;
  std::vector<std::string> sentences{fmt::format(
      "`{}` {} {} faster {}, and the output matches.", tried.kernel,
      is_alone ? "is" : "makes the job's kernels", format_factor(*tried.speedup), tried.change)};
  if (tried.trades_accuracy) sentences.emplace_back("That trades some accuracy.");
  if (!tried.conditions.empty()) sentences.push_back(describe_conditions(tried.conditions));
  sentences.emplace_back("`clcompare fix` writes such changes as a patch.");
  // A cure that leaves the fault in place may be only a part of what the rule advises.
  if (tried.removes_fault == false && !finding.advice.empty())
    sentences.push_back("To go further: " + finding.advice);
  finding.advice = join(sentences, " ");
}

/// Gives false if the finding is refuted.
bool weigh_finding(const Case& measured, const std::vector<const TriedChange*>& all,
                   Finding& finding) {
  const auto merit = [&](const TriedChange* tried) {
    const bool confirms = tried->outcome == ChangeOutcome::faster &&
                          gain_of_kernel(measured, *tried) >= least_confirming_gain;
    return confirms ? *tried->speedup / (tried->trades_accuracy ? least_confirming_gain : 1) : 0;
  };
  const TriedChange* best = *std::ranges::max_element(all, {}, merit);
  if (merit(best) > 0) {
    confirm_finding(measured, *best, finding);
    return true;
  }
  if (finding.gain) return true;  // An experiment of its rule has confirmed it.
  const auto removes_fault = [](const TriedChange* tried) { return tried->removes_fault == true; };
  if (std::ranges::any_of(all, removes_fault)) return false;
  finding.basis = Basis::unknown;
  finding.estimated_gain.reset();
  finding.evidence += fmt::format(
      " It is no faster {}, but that change does not remove all of this cost. What a full cure "
      "would gain is unknown.",
      all.front()->change);
  return true;
}

}  // namespace

std::vector<OpenEnum<FindingCode>> causes_in_counts(const Device& device,
                                                    const Inspection& kernel) {
  std::vector<OpenEnum<FindingCode>> codes;
  for (const Finding& cause : causes_in_lines(device, {&kernel})) codes.push_back(cause.code);
  return codes;
}

void apply_tried_cures(const Result& result, const Case& measured, std::vector<Finding>& findings) {
  bool was_any_tried = false;
  std::vector<Finding> standing;
  for (Finding& finding : findings) {
    std::vector<const TriedChange*> own;
    for (const TriedChange& tried : result.tried_changes) {
      const bool has_run = tried.outcome == ChangeOutcome::no_gain ||
                           (tried.outcome == ChangeOutcome::faster && tried.speedup > 1.0);
      if (has_run && tried.key == measured.key && tried.tests == name_of(finding.code) &&
          tried.kernel == finding.kernel)
        own.push_back(&tried);
    }
    was_any_tried |= !own.empty();
    if (own.empty() || weigh_finding(measured, own, finding))
      standing.push_back(std::move(finding));
  }
  if (was_any_tried) std::ranges::stable_sort(standing, std::greater<>(), &Finding::weight_s);
  findings = std::move(standing);
}

}  // namespace clcompare
