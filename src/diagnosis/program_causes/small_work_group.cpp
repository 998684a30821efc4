#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

/// Whether the captured kernel has run in other groups, and then that experiment decides.
bool ran_in_other_groups(const TracedProgram& program, const TracedKernel& kernel) {
  return std::ranges::any_of(program.index.result().experiments, [&](const Experiment& tried) {
    return tried.tests == FindingCode::small_work_group && !tried.is_control &&
           tried.subject.workload == kernel.name && tried.subject.device == kernel.device &&
           is_timed(tried.outcome);
  });
}

std::vector<Finding> small_work_group_in(const TracedProgram& program) {
  std::vector<Finding> findings;
  for (const TracedKernel& kernel : program.trace.kernels) {
    const std::int64_t group = items_in(kernel.local);
    const std::int64_t width = kernel.simd_width;
    const Device& device = program.index.device(kernel.device);
    // A CPU's preferred multiple is only a hint, and vector types fill its lanes in any group.
    if (runs_on_host(device) || ran_in_other_groups(program, kernel)) continue;
    // With too few work-items in all, larger groups would only leave compute units idle.
    if (kernel.local.empty() || 2 * group > width ||
        items_in(kernel.global) < width * core_count(device))
      continue;
    const double saved_s = kernel.like_typical_s * (1 - 1.0 * group / width);
    if (!program.is_worth_in_kernels(kernel, saved_s)) continue;
    findings.push_back(
        {.key = {.device = kernel.device},
         .code = FindingCode::small_work_group,
         .message = fmt::format(
             "`{}` runs in work-groups of {}, which leaves most of the device's lanes idle.",
             kernel.name, counted(group, "work-item")),
         .evidence = fmt::format(
             "{} runs {} work-items of a group in step, so full groups can make the kernel at most "
             "{} faster. No other size was measured.",
             kernel.device, width, format_factor(1.0 * width / group)),
         .advice = fmt::format("Pass NULL as the local_work_size of clEnqueueNDRangeKernel, or a "
                               "size with {} work-items in all.",
                               std::max<std::int64_t>(64, width)),
         .seconds = saved_s,
         .kernel = kernel.name,
         .sites = kernel.sites});
  }
  return findings;
}

}  // namespace

const ProgramRule small_work_group_program_rule{small_work_group_in};

}  // namespace clcompare
