#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> many_launches_in(const TracedProgram& program) {
  constexpr double empty_kernel_s = 5e-6;  // about what a device's events give for one
  const Trace& trace = program.trace;
  std::int64_t commands = trace.patterns.small_copies.count;
  for (const TracedKernel& kernel : trace.kernels) commands += kernel.launches;
  const double overhead_s =
      (trace.split.calls_s + trace.split.waiting_s) / std::max<std::int64_t>(1, commands);

  std::int64_t launches = 0;
  double cost_s = 0;
  std::vector<std::vector<Site>> sites;
  const TracedKernel* commonest = nullptr;
  for (const TracedKernel& kernel : trace.kernels) {
    if (kernel.timed_launches == 0 || kernel.typical_s > std::max(2 * empty_kernel_s, overhead_s))
      continue;
    sites.push_back(kernel.sites);
    launches += kernel.launches;
    cost_s +=
        kernel.launches * overhead_s + std::min(kernel.total_s, kernel.launches * empty_kernel_s);
    if (commonest == nullptr || kernel.launches > commonest->launches) commonest = &kernel;
  }
  // Launches that give the device little to do are at fault themselves, with all the waits for
  // them.
  const bool is_narrow =
      commonest != nullptr && commonest->typical_s < 2 * empty_kernel_s &&
      items_in(commonest->global) < 256 * core_count(program.index.device(commonest->device));
  const double saved_s = is_narrow ? cost_s : cost_s - stalls_s(trace);
  if (launches < 500 || commonest == nullptr || !program.is_worth(saved_s, 0.3)) return {};
  return {
      {.code = FindingCode::many_launches,
       .message = fmt::format(
           "The work comes in {} short launches, which cost more to start than to run.", launches),
       .evidence = fmt::format(
           "`{}` is launched {} times with {}, and runs for {}. A launch costs {} in all.",
           commonest->name, commonest->launches, counted(items_in(commonest->global), "work-item"),
           format_seconds(commonest->typical_s), format_seconds(cost_s / launches)),
       .advice = "Give each launch more to do: cover all the pieces with one larger range, move "
                 "the host's loop into the kernel, or join kernels that follow each other.",
       .seconds = saved_s,
       .sites = joined_sites(sites)}};
}

}  // namespace

const ProgramRule many_launches_program_rule{.conclude = many_launches_in,
                                             .needs_all_commands = true};

}  // namespace clcompare
