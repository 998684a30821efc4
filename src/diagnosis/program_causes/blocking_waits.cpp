#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

/// Another thread may keep the device busy while one waits, so a wait loses no more than this.
double idle_devices_s(const TimeSplit& split) {
  return split.copies_s + split.calls_s + split.waiting_s + split.own_code_s;
}

}  // namespace

double stalls_s(const Trace& trace) {
  return std::min(trace.patterns.stalls.seconds, idle_devices_s(trace.split));
}

namespace {

/// A solver that reads a sum or a flag in each pass needs another cure than dropping the wait.
std::vector<Finding> small_reads_in(const TracedProgram& program) {
  const Trace& trace = program.trace;
  const Pattern& reads = trace.patterns.small_reads;
  const double saved_s = std::min(reads.seconds, idle_devices_s(trace.split));
  std::int64_t launches = 0;
  for (const TracedKernel& kernel : trace.kernels) launches += kernel.launches;
  // Where reads are as rare as the advice would make them, it has been taken.
  constexpr std::int64_t most_launches_in_pass = 12;
  if (reads.count < 50 || launches > most_launches_in_pass * reads.count ||
      saved_s < 0.5 * stalls_s(trace) || !program.is_worth(saved_s, 0.15))
    return {};
  return {{.code = FindingCode::blocking_waits,
           .message = fmt::format("In each of {} passes the program waits to read {}, and "
                                  "meanwhile the device runs out of work.",
                                  reads.count, counted(reads.bytes / reads.count, "byte")),
           .evidence = fmt::format("A pass loses {} on average, until the next launch starts.",
                                   format_seconds(saved_s / reads.count)),
           .advice =
               "If the value says when to stop, read it only in every 20th pass or so. If "
               "the next kernel needs it, leave it in its buffer and let that kernel read it.",
           .seconds = saved_s,
           .sites = reads.sites}};
}

std::vector<Finding> blocking_waits_in(const TracedProgram& program) {
  if (auto findings = small_reads_in(program); !findings.empty()) return findings;
  const std::int64_t waits = program.trace.patterns.stalls.count;
  const double saved_s = stalls_s(program.trace);
  if (waits < 10 || !program.is_worth(saved_s, 0.2)) return {};
  return {{.code = FindingCode::blocking_waits,
           .message = fmt::format("The program waits for the device {} times, and after each wait "
                                  "the device has nothing to do.",
                                  waits),
           .evidence = fmt::format("A wait loses {} on average, until the next launch starts.",
                                   format_seconds(saved_s / waits)),
           .advice = "A queue keeps its commands in order, so enqueue the next ones before you "
                     "wait. Drop clFinish from the "
                     "loop, pass CL_FALSE as `blocking` to copies, and test for the loop's end "
                     "only every so many passes.",
           .seconds = saved_s,
           .sites = program.trace.patterns.stalls.sites}};
}

}  // namespace

const ProgramRule blocking_waits_program_rule{.conclude = blocking_waits_in,
                                              .needs_all_commands = true};

}  // namespace clcompare
