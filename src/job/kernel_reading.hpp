#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "clcompare/job/signature.hpp"

namespace clcompare {

// What a glance at a kernel's text suggests. Macros and called functions are not followed, so
// these are guesses, fit for a draft that its user will read.

struct ParameterUse {
  bool is_read = false;
  bool is_written = false;
  bool is_size = false;        ///< an integer that bounds the data
  bool holds_indices = false;  ///< its elements are used as subscripts
  bool is_per_group = false;   ///< one element for each work-group
  int power = 0;               ///< a buffer has about n to this power of elements
  int stride = 1;              ///< times this: 3 for rgb[3*i]
};

struct KernelReading {
  Signature signature;
  std::vector<ParameterUse> uses;  ///< one for each parameter
  std::size_t position = 0;        ///< in the source, for ordering
  int dimensions = 1;
  bool checks_bounds = false;  ///< work-items beyond n do nothing
  bool skips_border = false;
  bool needs_groups = false;
  bool loops_over_size = false;
  int operations = 0;  ///< arithmetic outside subscripts, conditions and integer declarations
};

KernelReading read_kernel(std::string_view source, const Signature& signature);

}  // namespace clcompare
