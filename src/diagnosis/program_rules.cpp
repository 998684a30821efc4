#include "diagnosis/program_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clcompare {
namespace {

constexpr std::array<ProgramRule, 13> program_rules{
    repeated_build_in, repeated_allocation_in, redundant_transfer_in, small_transfers_in,
    blocking_waits_in, many_launches_in,       host_bound_in,         cpu_device_in,
    startup_cost_in,   transfer_bound_in,      pageable_memory_in,    small_work_group_in,
    low_parallelism_in};

/// The others speak of the job's own copies and launches, or say that nothing is wrong.
bool is_of_the_kernel(const Finding& finding) {
  return !finding.kernel.empty() || finding.code == FindingCode::small_work_group ||
         finding.code == FindingCode::low_parallelism || finding.code == FindingCode::fp64_penalty;
}

void add_findings_inside(const TracedProgram& program, const TracedKernel& kernel,
                         const std::vector<Finding>& of_cases, std::vector<Finding>& findings) {
  for (Finding finding : of_cases) {
    if (finding.key.workload != kernel.name || finding.key.device != kernel.device ||
        !is_of_the_kernel(finding))
      continue;
    finding.kernel = kernel.name;
    const Case* measured = program.index.find(finding.key);
    if (finding.seconds && measured != nullptr && is_timed(*measured))
      finding.seconds =
          kernel.total_s * std::min(1.0, *finding.seconds / measured->kernel->median_s);
    std::erase_if(findings, [&](const Finding& other) {
      return other.key.variant == traced_variant && other.code == finding.code &&
             other.kernel == kernel.name;
    });
    findings.push_back(std::move(finding));
  }
}

/// A fault that makes results wrong comes before any that costs time.
double rank_of(const Finding& finding) {
  const bool is_error = finding.code == FindingCode::out_of_bounds ||
                        finding.code == FindingCode::data_race ||
                        finding.code == FindingCode::split_barrier;
  return is_error ? HUGE_VAL : finding.seconds.value_or(0);
}

}  // namespace

bool TracedProgram::is_worth(double saved_s, double share) const {
  constexpr double least_s = 0.02;
  constexpr double least_share_of_whole = 0.05;
  const double once_s = trace.split.starting_s - trace.patterns.remade_contexts.seconds +
                        trace.patterns.first_builds.seconds;
  const double whole_s = untraced_s(trace);
  return saved_s >= std::max({least_s, least_share_of_whole * whole_s, share * (whole_s - once_s)});
}

bool TracedProgram::is_worth_in_kernels(const TracedKernel& kernel, double saved_s) const {
  constexpr double least_launch_s = 30e-6;  // A shorter one is mostly its fixed cost.
  constexpr double least_s = 2e-3;
  constexpr double least_share = 0.03;
  return kernel.typical_s >= least_launch_s &&
         saved_s >= std::max(least_s, least_share * trace.split.kernels_s);
}

bool TracedProgram::is_plain_waste(const Pattern& pattern) {
  return pattern.count >= 6 && pattern.bytes >= pattern.count * 128 * kibi;
}

std::int64_t items_in(const std::vector<std::int64_t>& range) {
  return std::accumulate(range.begin(), range.end(), std::int64_t{1}, std::multiplies<>());
}

std::vector<Finding> findings_of_program(const ResultIndex& index,
                                         const std::vector<Finding>& of_cases) {
  const TracedProgram program{index, index.result().trace.value()};
  const Trace& trace = program.trace;
  std::vector<Finding> findings;
  if (trace.calls.empty()) return findings;
  for (const ProgramRule rule : program_rules)
    std::ranges::move(rule(program), std::back_inserter(findings));
  for (Finding& finding : findings) {
    const std::string busiest = trace.devices.empty() ? "" : trace.devices.front();
    finding.key = {trace.program,
                   traced_variant,
                   finding.key.device.empty() ? busiest : finding.key.device,
                   1,
                   Precision::f32,
                   Transfer::none};
    finding.seconds = std::min(finding.seconds.value_or(0), untraced_s(trace));
  }
  for (const TracedKernel& kernel : trace.kernels) {
    if (!kernel.job.empty()) add_findings_inside(program, kernel, of_cases, findings);
  }
  std::ranges::stable_sort(findings, std::greater<>(), rank_of);
  return findings;
}

}  // namespace clcompare
