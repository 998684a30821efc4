#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t least_leaked_bytes = mebi;
constexpr std::int64_t least_leaked_objects = 1000;

std::int64_t successful_calls(const Trace& trace, const char* name) {
  const auto call = std::ranges::find(trace.calls, name, &TracedCall::name);
  return call == trace.calls.end() ? 0 : call->count - call->errors;
}

std::vector<Finding> leak_in(const TracedProgram& program) {
  const Trace& trace = program.trace;
  std::vector<Finding> findings;
  const Pattern& memory = trace.patterns.leaked_memory;
  if (memory.bytes >= least_leaked_bytes || memory.count >= least_leaked_objects) {
    findings.push_back(
        {.code = FindingCode::leak,
         .message = fmt::format("{} buffers or images ({}) pile up while the program runs.",
                                memory.count, format_bytes(memory.bytes)),
         .evidence = "They were made between launches, were not used again a few passes later, and "
                     "were still held at the last launch.",
         .advice = "Release each with clReleaseMemObject when its pass is done, or make one before "
                   "the loop and use it again. A longer run may run out of memory.",
         .sites = memory.sites});
  }
  // Markers' and user events are released too but not counted here, so this errs on the low side.
  const Pattern& given = trace.patterns.given_events;
  const std::int64_t retained = successful_calls(trace, "clRetainEvent");
  const std::int64_t held =
      given.count - std::max<std::int64_t>(0, successful_calls(trace, "clReleaseEvent") - retained);
  // A program that was cut short may have been about to release them.
  if (held >= least_leaked_objects && 4 * held >= given.count && trace.ending.empty()) {
    findings.push_back(
        {.code = FindingCode::leak,
         .message = fmt::format("{} events pile up while the program runs.", held),
         .evidence = fmt::format("It asked for an event with {} commands, and released {} of them.",
                                 given.count, given.count - held),
         .advice = "Release each with clReleaseEvent, or pass NULL as `event` where you need none.",
         .sites = given.sites});
  }
  return findings;
}

}  // namespace

const ProgramRule leak_program_rule{.conclude = leak_in, .needs_all_commands = true};

}  // namespace clcompare
