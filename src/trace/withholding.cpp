// People post their results, and a traced program's data is not theirs to post by accident.

#include "clcompare/trace/trace.hpp"

namespace clcompare {
namespace {

/// A mismatch ends with an example of its values, and a failed build with the compiler's log.
void shorten_reason(std::string& reason) {
  constexpr std::string_view before_example = " values";
  if (const auto at = reason.find(std::string(before_example) + ": "); at != std::string::npos)
    reason.resize(at + before_example.size());
  reason.resize(std::min(reason.size(), reason.find('\n')));
}

void withhold_from(Case& measured) {
  measured.printed.clear();
  measured.build_options.clear();
  shorten_reason(measured.reason);
  for (Trial& trial : measured.trials) shorten_reason(trial.reason);
}

}  // namespace

void withhold_program_data(Result& result) {
  for (Case& measured : result.cases) withhold_from(measured);
  for (Experiment& experiment : result.experiments) withhold_from(experiment.outcome);
}

}  // namespace clcompare
