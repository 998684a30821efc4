#pragma once

#include <cstdint>
#include <vector>

#include "clcompare/analysis/series.hpp"

namespace clcompare {

// What a timed case shows by itself. Symptoms choose the experiments, and findings build on both.

/// The timed cases of a series that are worth explaining, largest first: all of a few sizes, or
/// the leading case of a sweep.
std::vector<const Case*> cases_to_explain(const ResultIndex& index, const Series& series);

/// The launch with the most work-items. Null if the case lists none.
const LaunchShape* widest_launch(const Case& measured);

/// Of the widest launch; 0 if there is none.
std::int64_t work_items(const Case& measured);

std::int64_t work_items(const LaunchShape& launch);

/// Work-items in a group of the widest launch. Where the driver chose, the most that it could
/// have: a group must divide the range.
std::int64_t group_items(const Device& device, const Case& measured);

/// The work-items that give each core one full SIMD group: the least that uses it all.
std::int64_t lanes_of(const Device& device, const Case& measured);

/// Whether the fixed costs of launches and copies decide the round trip.
bool is_too_small(const ResultIndex& index, const Case& measured);

/// Whether a better kernel could help: the kernels are neither near a roof nor mostly latency.
bool has_headroom(const ResultIndex& index, const Case& measured);

/// Whether the launches leave some cores with nothing to do.
bool leaves_units_idle(const Device& device, const Case& measured);

/// Whether a GPU may have too few work-items to hide its latencies.
bool may_lack_parallelism(const Device& device, const Case& measured);

/// Whether other programs can have made `busy` take `factor` times as long as `other`.
bool load_explains(const Case& busy, const Case& other, double factor);

}  // namespace clcompare
