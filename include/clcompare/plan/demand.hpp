#pragma once

#include <string>

#include "clcompare/analysis/predict.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// The copies and launches of a job, and the work that it declares.
Demand declared_demand(const Job& job, const Choice& choice);

/// The same with what the simulator counts, which [work] cannot tell: costly functions, integer
/// arithmetic, scattered accesses, and the passes of a loop with `until`. If the simulator cannot,
/// `why_not` says so in a sentence, and the demand has unknown work.
Demand counted_demand(const Job& job, Choice choice, Workers& workers, std::string& why_not);

}  // namespace clcompare
