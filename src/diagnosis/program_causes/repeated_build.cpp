#include <algorithm>

#include <fmt/core.h>

#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> repeated_build_in(const TracedProgram& program) {
  const Patterns& patterns = program.trace.patterns;
  const Pattern& same = patterns.rebuilds;
  const Pattern& varied = patterns.builds_with_other_options;
  const Pattern& contexts = patterns.remade_contexts;
  const double saved_s = same.seconds + varied.seconds + contexts.seconds;
  if (std::max({same.count, varied.count, contexts.count}) < 2 || !program.is_worth(saved_s, 0.1))
    return {};

  Finding finding{.code = FindingCode::repeated_build,
                  .seconds = saved_s,
                  .sites = joined_sites({same.sites, varied.sites, contexts.sites})};
  std::vector<std::string> evidence;
  std::vector<std::string> advice;
  if (contexts.count > 0) {
    evidence.push_back(fmt::format("Contexts after the first took {}, with their queues.",
                                   format_seconds(contexts.seconds)));
    advice.emplace_back("Make the context and its queue once, and keep them.");
    finding.message = fmt::format("A context is made {} times.", contexts.count + 1);
  }
  if (varied.count > 0) {
    evidence.push_back(fmt::format("Builds that differ only in their options took {}.",
                                   format_seconds(varied.seconds)));
    advice.emplace_back("Pass the values that change as kernel arguments, and not with -D.");
    if (varied.seconds > contexts.seconds)
      finding.message = fmt::format("The same source is built again {}, with other options.",
                                    counted(varied.count, "time"));
  }
  if (same.count > 0) {
    evidence.push_back(fmt::format("{} of code that was built before took {}.",
                                   counted(same.count, "build"), format_seconds(same.seconds)));
    advice.emplace_back("Call clBuildProgram once, before the loop, and keep the kernels.");
    if (same.seconds > std::max(contexts.seconds, varied.seconds))
      finding.message =
          fmt::format("The same source is built again {}.", counted(same.count, "time"));
  }
  finding.evidence = join(evidence, " ");
  finding.advice = join(advice, " ");
  return {finding};
}

}  // namespace

const ProgramRule repeated_build_program_rule{repeated_build_in};

}  // namespace clcompare
