#pragma once

#include <vector>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// A dispatch that is simulated, and how many like it the counts stand for.
struct SampledDispatch {
  std::size_t index = 0;
  double weight = 1;
};

/// The dispatches of one [[launch]], by their place in the instance.
std::vector<std::size_t> dispatches_of(const Instance& instance, std::size_t launch);

/// A few of those that stand for all. One will do if they are alike, and no data that they write
/// steers them.
std::vector<SampledDispatch> sample_dispatches(const Instance& instance,
                                               const std::vector<std::size_t>& all,
                                               bool is_steered_by_outputs);

/// The first and the last of them, where overruns are, unless the sample has them or their like.
std::vector<std::size_t> unsampled_ends(const Instance& instance,
                                        const std::vector<std::size_t>& all,
                                        const std::vector<SampledDispatch>& sample);

/// The buffers among a dispatch's `arguments` that an earlier dispatch may have written.
std::vector<std::size_t> written_before(const Instance& instance, std::size_t dispatch,
                                        const std::vector<std::size_t>& arguments);

}  // namespace clcompare
