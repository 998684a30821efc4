#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> low_parallelism_in(const TracedProgram& program) {
  std::vector<Finding> findings;
  for (const TracedKernel& kernel : program.trace.kernels) {
    if (kernel.global.empty()) continue;  // a command buffer with several launches
    const Device& device = program.index.device(kernel.device);
    const std::int64_t items = items_in(kernel.global);
    const std::int64_t groups = items / std::max<std::int64_t>(1, items_in(kernel.local));
    const double units = std::max<std::int64_t>(1, core_count(device));
    // A CPU's compiler may not use the lanes in any case.
    const double lanes = units * (runs_on_host(device) ? 1 : kernel.simd_width);
    const double used = std::min(groups / units, items / lanes);
    const double saved_s = kernel.like_typical_s * (1 - used);
    if (used <= 0 || used > 0.5 || !program.is_worth_in_kernels(kernel, saved_s)) continue;
    const bool lacks_groups = groups < items && groups / units < items / lanes;
    findings.push_back(
        {.key = {.device = kernel.device},
         .code = FindingCode::low_parallelism,
         .message = fmt::format(
             "`{}` has only {}, so most of the device has nothing to do.", kernel.name,
             lacks_groups ? counted(groups, "work-group") : counted(items, "work-item")),
         .evidence = fmt::format(
             "{} has {}, and each needs a work-group of its own.", kernel.device,
             counted(core_count(device), device.units_per_core > 1 ? "core" : "compute unit")),
         .advice = "Move the kernel's outer loops into the global range, so that each work-item "
                   "does a small part. Combine partial sums in a second kernel.",
         .seconds = saved_s,
         .kernel = kernel.name,
         .sites = kernel.sites});
  }
  return findings;
}

}  // namespace

const ProgramRule low_parallelism_program_rule{low_parallelism_in};

}  // namespace clcompare
