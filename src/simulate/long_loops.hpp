#pragma once

#include "simulate/kernel_code.hpp"
#include "simulate/oclgrind.hpp"

// A loop that is too long to run has its middle skipped: its counters jump ahead, and the
// iterations after the jump stand for those that were left out.

namespace clcompare::simulate {

/// The distance between the two sides of a loop's test, for a work-item that has just made it.
long double gap_of(const CodeLoop& loop, const oclgrind::WorkItem& item);

/// How many iterations will surely follow, by the gaps of two iterations in a row.
double iterations_ahead(long double gap_before, long double gap);

/// For a work-item that is about to start an iteration.
void skip_iterations(const CodeLoop& loop, const oclgrind::WorkItem& item, std::int64_t count);

}  // namespace clcompare::simulate
