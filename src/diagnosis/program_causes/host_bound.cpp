#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

/// A result of an earlier release has no gaps.
std::string describe_largest_gap(const Trace& trace, double own_s) {
  if (trace.gaps.empty()) return "";
  const HostGap& gap = trace.gaps.front();
  std::string where =
      fmt::format("between {} and {}", describe_site(gap.from), describe_site(gap.to));
  if (gap.from.call.empty()) where = "before its first call, " + describe_site(gap.to);
  if (gap.to.call.empty()) where = "after its last call, " + describe_site(gap.from);
  return fmt::format(" About {} of that comes {}.", format_seconds(std::min(gap.seconds, own_s)),
                     where);
}

std::vector<Site> ends_of_largest_gap(const Trace& trace) {
  if (trace.gaps.empty()) return {};
  std::vector sites{trace.gaps.front().from, trace.gaps.front().to};
  std::erase_if(sites, [](const Site& site) { return site.place == CodePlace(); });
  return sites;
}

std::vector<Finding> host_bound_in(const TracedProgram& program) {
  constexpr double least_s = 0.25;
  const Trace& trace = program.trace;
  // What could run beside the device, but for needless waits, is at stake in those.
  double hidden_s = blocking_waits_in(program).empty()
                        ? 0
                        : std::max(0.0, stalls_s(trace) - trace.split.waiting_s);
  // PyOpenCL's work on each new kernel object lies outside OpenCL too.
  if (!repeated_kernel_program_rule.conclude(program).empty())
    hidden_s += trace.patterns.remade_kernels.seconds;
  // A program that has fallen back to its own code has a failed call to mend first.
  if (trace.kernels.empty() && !failed_call_in(program).empty()) return {};
  const double own_s = trace.split.own_code_s - trace.asleep_s;
  const double ends_s = trace.before_first_call_s + trace.after_last_call_s;
  const double between_s = std::max(0.0, own_s - ends_s);
  // Every program has to start and to read its input, so that time must be long to count.
  const bool holds_device_up =
      between_s - hidden_s >= least_s && program.is_worth(between_s - hidden_s, 0.35);
  if (!holds_device_up && own_s - hidden_s < std::max(2 * least_s, 0.5 * untraced_s(trace)))
    return {};
  return {
      {.code = FindingCode::host_bound,
       .message =
           fmt::format("The program spends {} of its time outside OpenCL, while the device has "
                       "nothing to do.{}",
                       format_share(own_s / untraced_s(trace)), describe_largest_gap(trace, own_s)),
       .evidence = fmt::format(
           "{} came before its first OpenCL call, {} between calls, and {} after the last.{}",
           format_seconds(trace.before_first_call_s),
           format_seconds(std::max(0.0, trace.split.own_code_s - ends_s)),
           format_seconds(trace.after_last_call_s),
           trace.asleep_s < 0.05 * own_s ? ""
                                         : " It slept for " + format_seconds(trace.asleep_s) +
                                               " of that, which is not counted."),
       .advice = "Make that code faster, move it into a kernel, or run it while the device works.",
       .seconds = own_s - hidden_s,
       .sites = ends_of_largest_gap(trace)}};
}

}  // namespace

const ProgramRule host_bound_program_rule{.conclude = host_bound_in, .needs_all_commands = true};

}  // namespace clcompare
