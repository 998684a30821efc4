#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {

std::vector<Finding> small_work_group_in(const TracedProgram& program) {
  std::vector<Finding> findings;
  for (const TracedKernel& kernel : program.trace.kernels) {
    const std::int64_t group = items_in(kernel.local);
    const std::int64_t width = kernel.simd_width;
    const Device& device = program.index.device(kernel.device);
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
         .evidence = fmt::format("{} runs {} work-items of a group in step.", kernel.device, width),
         .advice = "Pass NULL as the local_work_size of clEnqueueNDRangeKernel, or a size such as "
                   "64 or 16x16.",
         .estimated_gain = 1.0 * width / group,
         .seconds = saved_s,
         .kernel = kernel.name});
  }
  return findings;
}

}  // namespace clcompare
