#pragma once

#include "rewrite/syntax.hpp"

namespace clcompare::rewrite {

/// What another last digit of a floating value may lead to within the kernel, in rising order.
enum class Consequence {
  last_digits,
  jump,     ///< it is rounded to a whole number, or may meet a threshold or the end of a domain
  address,  ///< it becomes an index that is not clamped first, or it ends a loop
};

/// Follows the value through variables and calls, but not through global memory.
Consequence consequence_of_rounding(const Node& value);

/// Whether a call may be given a value with more error than a last digit.
bool may_be_approximated(const Node& call);

/// Whether the device must round such quotients and roots correctly, under these build options.
bool is_divided_exactly(const Type& type, const std::string& options);

/// Whether the program makes, or tests for, an infinity or a NaN.
bool names_non_finite_values(const Source& source);

/// Whether the rounding of any result in the program may change an address, or alone end a loop.
bool is_steered_by_rounding(const Source& source);

constexpr const char* moderate_lengths_condition =
    "Each length is 0, or lies between 1e-18 and 1e18, so that its square fits.";

}  // namespace clcompare::rewrite
