#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {

double stalls_s(const Trace& trace) {
  const TimeSplit& split = trace.split;
  // Another thread may keep the device busy meanwhile.
  return std::min(trace.patterns.stalls.seconds,
                  split.copies_s + split.calls_s + split.waiting_s + split.own_code_s);
}

namespace {

std::vector<Finding> blocking_waits_in(const TracedProgram& program) {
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
           .seconds = saved_s}};
}

}  // namespace

const ProgramRule blocking_waits_program_rule{.conclude = blocking_waits_in,
                                              .needs_all_commands = true};

}  // namespace clcompare
