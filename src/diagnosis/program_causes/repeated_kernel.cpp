#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> repeated_kernel_in(const TracedProgram& program) {
  const Pattern& remade = program.trace.patterns.remade_kernels;
  if (remade.count < 50 || !program.is_worth(remade.seconds, 0.1)) return {};
  return {{.code = FindingCode::repeated_kernel,
           .message = fmt::format("A kernel object that the program had made before is made again, "
                                  "{} times.",
                                  remade.count),
           .evidence = fmt::format("To make and prepare one takes {} on average.",
                                   format_seconds(remade.seconds / remade.count)),
           .advice = "Call clCreateKernel once for each kernel, before the loop, and keep the "
                     "object. In PyOpenCL each `program.name` makes a new one, so write `kernel = "
                     "program.name` once.",
           .seconds = remade.seconds,
           .sites = remade.sites}};
}

}  // namespace

const ProgramRule repeated_kernel_program_rule{repeated_kernel_in};

}  // namespace clcompare
