#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// The choice that a task makes, with the variant's first candidate.
Choice choice_for(const Task& task);

/// Why the job's [size] table rules out `size`, with the nearest size that it allows.
std::optional<std::string> outside_limits(const Job& job, std::int64_t size);

/// The largest size, up to the task's, that fits the device's memory and a quarter of the host's.
std::int64_t largest_size_that_fits(const Job& job, const Device& device, Task task);

/// Why the task is too large for those, with the largest size that fits.
std::optional<std::string> beyond_memory(const Job& job, const Device& device, const Task& task);

/// Whether the job can run at the task's size, which the user did not choose: it is within the
/// limits, the data files fit, and work-groups divide the ranges.
bool can_run_at(const Job& job, const Task& task);

/// At most `most` ascending sizes from `first` to `last`, a power of two apart.
std::vector<std::int64_t> ladder(const SizeLimits& limits, std::int64_t first, std::int64_t last,
                                 int most);

/// A round size near the geometric middle of two others, if one lies between them.
std::optional<std::int64_t> size_between(const SizeLimits& limits, std::int64_t low,
                                         std::int64_t high);

}  // namespace clcompare
