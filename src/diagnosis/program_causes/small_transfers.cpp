#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> small_transfers_in(const TracedProgram& program) {
  const Pattern& small = program.trace.patterns.small_copies;
  const TimeSplit& split = program.trace.split;
  // Copies that do not block overlap with each other's calls.
  const double saved_s = std::min(small.seconds, split.copies_s + split.waiting_s);
  if (small.count < 100 || !program.is_worth(saved_s, 0.2)) return {};
  return {
      {.code = FindingCode::small_transfers,
       .message = fmt::format(
           "The data travels in {} small copies, where a few large ones would do.", small.count),
       .evidence =
           fmt::format("On average one moves {} and takes {}, which is mostly its fixed cost.",
                       format_bytes(1.0 * small.bytes / small.count),
                       format_seconds(small.seconds / small.count)),
       .advice = "Gather the pieces in one array, and copy that with one call. For the rows of a "
                 "rectangle, use clEnqueueWriteBufferRect or clEnqueueReadBufferRect.",
       .seconds = saved_s,
       .sites = small.sites}};
}

}  // namespace

const ProgramRule small_transfers_program_rule{.conclude = small_transfers_in,
                                               .needs_all_commands = true};

}  // namespace clcompare
