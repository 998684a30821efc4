#pragma once

#include "clcompare/core/stopwatch.hpp"
#include "programs/runner.hpp"

namespace clcompare {

/// One side of a comparison, as far as it has come.
struct Contender {
  ProgramSide side;
  ProgramRun first;  ///< or a later run that failed
  Stopwatch since_first;
  std::vector<TraceOutcome> timed;
  ProgramTrace found;  ///< less the part that is a Trace
};

/// Compares what the first runs read back, and sets each contender's check.
void check_contenders(std::vector<Contender>& contenders, const ProgramPlan& plan,
                      ProgramRunner& runner, Workers& workers);

/// Runs those whose results allow it in turns, until one is clearly the fastest, the rest are
/// level with it, or the time is spent.
void time_contenders(std::vector<Contender>& contenders, const ProgramPlan& plan,
                     ProgramRunner& runner);

}  // namespace clcompare
