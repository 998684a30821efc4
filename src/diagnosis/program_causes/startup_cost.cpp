#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> startup_cost_in(const TracedProgram& program) {
  // Every program starts once. That is a fault only where it is long, or comes again and again.
  constexpr double long_s = 3;
  const Trace& trace = program.trace;
  const double starting_s =
      std::max(0.0, trace.split.starting_s - trace.patterns.remade_contexts.seconds);
  const Pattern& builds = trace.patterns.first_builds;
  const double building_s = std::min(builds.seconds, trace.split.building_s);
  const double once_s = starting_s + building_s;
  if (once_s < 0.5 * untraced_s(trace)) return {};
  Finding finding{
      .code = FindingCode::startup_cost,
      .evidence = fmt::format("Loading drivers and making contexts took {}, and {} from source "
                              "took {}, with what the driver compiles at a first launch.",
                              format_seconds(starting_s), counted(builds.count, "build"),
                              format_seconds(building_s)),
      .sites = building_s > starting_s ? builds.sites : trace.device_sites};
  const double repeated_s = builds.count >= trace.processes ? once_s : starting_s;
  if (trace.processes >= 3 && repeated_s >= 0.5 * untraced_s(trace)) {
    finding.message = fmt::format("Each of {} processes starts OpenCL afresh.", trace.processes);
    finding.advice = "Let one process do all the work, so that it starts and builds once.";
    finding.seconds = repeated_s * (1 - 1.0 / trace.processes);
  } else if (building_s >= long_s) {
    finding.message = "Much of the time goes to compiling kernels, once each.";
    finding.advice =
        "Trace it again, since most drivers keep a cache. If it is still slow, build only the "
        "kernels that you use, or save CL_PROGRAM_BINARIES and load them with "
        "clCreateProgramWithBinary.";
    finding.seconds = building_s;
  } else if (starting_s >= long_s) {
    finding.message = "Most of the time goes to starting OpenCL.";
    finding.advice =
        "Give each run more work. On NVIDIA, `nvidia-smi -pm 1` keeps the driver loaded between "
        "runs.";
    finding.seconds = starting_s;
  }
  return finding.seconds ? std::vector{finding} : std::vector<Finding>();
}

}  // namespace

const ProgramRule startup_cost_program_rule{startup_cost_in};

}  // namespace clcompare
