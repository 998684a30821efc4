#pragma once

#include <cstdint>

namespace clcompare {

/// The most by which the host's time for a run of so many launches exceeds the kernels' own, on a
/// GPU that nothing else uses. A GPU serves programs in turns of a millisecond or two.
constexpr double usual_wait_s(std::int64_t launches) {
  return 200e-6 + 30e-6 * static_cast<double>(launches);
}

}  // namespace clcompare
