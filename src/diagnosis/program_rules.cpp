#include "diagnosis/program_rules.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "clcompare/diagnosis/findings.hpp"

namespace clcompare {
namespace {

bool is_error(const Finding& finding) { return has_trait(finding.code, FindingTrait::is_error); }

/// A finding that promises nothing states no stake, but still needs a rank.
std::optional<double> stake_of(const Finding& finding) {
  return !finding.seconds && finding.basis == Basis::unknown ? finding.weight_s : finding.seconds;
}

void add_findings_inside(const TracedProgram& program, const TracedKernel& kernel,
                         const std::vector<Finding>& of_cases, std::vector<Finding>& findings) {
  for (Finding finding : of_cases) {
    if (finding.key.workload != kernel.name || finding.key.device != kernel.device ||
        !has_trait(finding.code, FindingTrait::of_kernel))
      continue;
    finding.message_omits_kernel = finding.kernel.empty();
    finding.kernel = kernel.name;
    if (finding.code == FindingCode::small_work_group ||
        finding.code == FindingCode::low_parallelism)
      finding.sites = kernel.sites;
    const Case* measured = program.index.find(finding.key);
    if (measured != nullptr && is_timed(*measured)) {
      const auto in_program_s = [&](double seconds) {
        return kernel.total_s * std::min(1.0, seconds / measured->kernel->median_s);
      };
      finding.weight_s = in_program_s(finding.weight_s);
      if (finding.seconds) finding.seconds = in_program_s(*finding.seconds);
    }
    std::erase_if(findings, [&](const Finding& other) {
      return other.key.variant == traced_variant && other.code == finding.code &&
             other.kernel == kernel.name;
    });
    if (is_error(finding) || stake_of(finding).value_or(kernel.total_s) >=
                                 least_share_of_program * untraced_s(program.trace))
      findings.push_back(std::move(finding));
  }
}

/// A fault that makes results wrong comes before any that costs time.
double rank_of(const Finding& finding) {
  return is_error(finding) ? HUGE_VAL : stake_of(finding).value_or(0);
}

}  // namespace

bool TracedProgram::is_worth(double saved_s, double share) const {
  constexpr double least_s = 0.02;
  const double once_s = trace.split.starting_s - trace.patterns.remade_contexts.seconds +
                        trace.patterns.first_builds.seconds;
  const double whole_s = untraced_s(trace);
  return saved_s >=
         std::max({least_s, least_share_of_program * whole_s, share * (whole_s - once_s)});
}

bool TracedProgram::is_worth_in_kernels(const TracedKernel& kernel, double saved_s) const {
  constexpr double least_launch_s = 30e-6;  // A shorter one is mostly its fixed cost.
  constexpr double least_s = 2e-3;
  return kernel.typical_s >= least_launch_s &&
         saved_s >= std::max(least_s, least_share_of_program * untraced_s(trace));
}

std::vector<Finding> findings_of_program(const ResultIndex& index,
                                         const std::vector<Finding>& of_cases) {
  const TracedProgram program{index, index.result().trace.value()};
  const Trace& trace = program.trace;
  std::vector<Finding> findings;
  if (trace.calls.empty()) return findings;
  const bool has_only_counts = index.result().kind == ResultKind::inspect;
  for (const ProgramRule* rule : rule_lists().of_programs) {
    if (has_only_counts && rule != &failed_call_program_rule) continue;
    if (has_all_commands(trace) || !rule->needs_all_commands)
      std::ranges::move(rule->conclude(program), std::back_inserter(findings));
  }
  for (Finding& finding : findings) {
    const std::string busiest = trace.devices.empty() ? "" : trace.devices.front();
    finding.key = {trace.program,
                   traced_variant,
                   finding.key.device.empty() ? busiest : finding.key.device,
                   1,
                   Precision::f32,
                   Transfer::none};
    if (finding.seconds) finding.seconds = std::min(*finding.seconds, untraced_s(trace));
  }
  if (has_only_counts) {
    findings.insert(findings.end(), of_cases.begin(), of_cases.end());
    std::ranges::stable_sort(findings, std::greater<>(), is_error);
    return findings;
  }
  for (const TracedKernel& kernel : trace.kernels) {
    if (!kernel.job.empty()) add_findings_inside(program, kernel, of_cases, findings);
  }
  std::ranges::stable_sort(findings, std::greater<>(), rank_of);
  return findings;
}

}  // namespace clcompare
