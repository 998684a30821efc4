#pragma once

#include <vector>

#include "clcompare/job/job.hpp"

namespace clcompare {

/// Sizes below the choice's own at which a job can run, each about half the one before, down to the
/// first with one work-group. Where it can, each leaves the same remainder as the job's own size
/// when it is divided by a tile's or a vector's length.
std::vector<std::int64_t> small_sizes(const Job& job, Choice choice);

}  // namespace clcompare
