#pragma once

#include "simulate/kernel_code.hpp"
#include "simulate/oclgrind.hpp"

// Of a loop that is too long to run, the start, a piece of the middle and the end are run. Its
// counters jump over the rest, for which the piece in the middle stands.

namespace clcompare::simulate {

/// The distance between the two sides of a loop's test, for a work-item that has just made it.
long double gap_of(const CodeLoop& loop, const oclgrind::WorkItem& item);

/// How many iterations will surely follow, by the gaps of two iterations in a row.
double iterations_ahead(long double gap_before, long double gap);

/// For a work-item that is about to start an iteration.
void skip_iterations(const CodeLoop& loop, const oclgrind::WorkItem& item, std::int64_t count);

}  // namespace clcompare::simulate
