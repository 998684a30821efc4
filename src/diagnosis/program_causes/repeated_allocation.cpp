#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> repeated_allocation_in(const TracedProgram& program) {
  const Pattern& remade = program.trace.patterns.reallocations;
  if (remade.count < 6 || !program.is_worth(remade.seconds, 0.1)) return {};
  return {{.code = FindingCode::repeated_allocation,
           .message = fmt::format(
               "Buffers or images are released and made again in the same size, {} times.",
               remade.count),
           .evidence = fmt::format("They hold {} in all. The time at stake goes into making, first "
                                   "using and releasing them.",
                                   format_bytes(remade.bytes)),
           .advice = "Make them once, before the loop, and give them new data with "
                     "clEnqueueWriteBuffer or clEnqueueWriteImage.",
           .seconds = remade.seconds,
           .sites = remade.sites}};
}

}  // namespace

const ProgramRule repeated_allocation_program_rule{repeated_allocation_in};

}  // namespace clcompare
