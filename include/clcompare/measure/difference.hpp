#pragma once

#include <span>

#include "clcompare/measure/reference.hpp"

// Whether two arrays hold the same result. This needs no job, file or device.

namespace clcompare {

/// How the kernels came to a result, as far as that is known.
struct History {
  std::span<const std::byte> before;  ///< what the array held before they ran
  bool is_in_place = false;           ///< they started from that, so the change can be judged
  std::size_t launches = 1;           ///< each of which may have rounded every value once more
};

struct BufferDifference {
  Mismatch mismatch;   ///< empty if every value is within the tolerance
  double largest = 0;  ///< between two values; infinite if only one of them is a number
  bool only_where_nan_is_expected = false;
  std::int64_t wrong_values = 0;
};

/// Compares two arrays that are laid out as `buffer` says, by the rules of docs/checking.md.
BufferDifference buffer_difference(const Buffer& buffer, std::span<const std::byte> got,
                                   std::span<const std::byte> expected,
                                   const Tolerance& tolerance = {}, const History& history = {});

/// What that allows in an instance's outputs, and why.
std::string describe_tolerance(const Instance& instance);

}  // namespace clcompare
