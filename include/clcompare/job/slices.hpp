#pragma once

#include <vector>

#include "clcompare/job/job.hpp"

namespace clcompare {

/// Cuts an instance that declares `split` into consecutive slices. Throws an InputError if their
/// buffers do not add up to the whole.
std::vector<Instance> slice_instance(const Job& job, Choice choice, const Instance& whole);

}  // namespace clcompare
