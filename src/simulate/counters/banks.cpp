#include "simulate/counters/counters.hpp"

namespace clcompare::simulate {

void count_local_passes(const MemoryRequest& request, Counts& counts) {
  const auto words = blocks_of(request.touches, 4);
  counts.local_requests = 1;
  counts.local_passes = bank_passes(words);
  counts.ideal_local_passes = static_cast<double>((words.size() + 31) >> 5U);
}

}  // namespace clcompare::simulate
