#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "clcompare/job/signature.hpp"
#include "clcompare/job/toml_text.hpp"

// What the simulator's front end reads from a kernel's code, with macros expanded and calls
// followed.

namespace clcompare {

enum class IntegerRole {
  unknown,
  range_size,     ///< it bounds an id
  size,           ///< it bounds a loop over a buffer
  array_length,   ///< it bounds a loop over an array whose length, the factor, is fixed
  row_step,       ///< it multiplies the outer part of an index
  offset,         ///< it is added to an index
  loop_count,     ///< it bounds a loop that indexes nothing
  window,         ///< it bounds a loop over a work-item's neighbours
  divisor,        ///< it divides an id
  index,          ///< an element of a buffer that says where to read
  scatter_index,  ///< the same, for writing
  loop_start,     ///< an element of a buffer at which a loop starts, as a sparse row does
};
constexpr auto spellings(IntegerRole /*tag*/) {
  return std::array{"unknown",  "range_size", "size",          "array_length",
                    "row_step", "offset",     "loop_count",    "window",
                    "divisor",  "index",      "scatter_index", "loop_start"};
}

/// How a kernel uses one integer of a value, or of each element of a buffer.
struct IntegerUse {
  std::int64_t offset_bytes = 0;  ///< within the value or the element
  bool is_uniform = true;         ///< all work-items read the same one
  IntegerRole role = IntegerRole::unknown;
  std::int64_t factor = 1;  ///< a size or a row step is factor * n^power
  int power = 1;
};

struct ParameterUse {
  bool is_read = false;
  bool is_written = false;
  bool is_atomic = false;
  bool is_constant = false;  ///< it is in the __constant address space
  bool steers = false;       ///< its contents decide a branch or an address
  int power = 0;             ///< its index reaches about n to this power
  std::string pixel_type;    ///< for an image: "float", "int" or "uint", as it is read or written
  std::vector<IntegerUse> integers;

  /// For a struct: those within it, and then itself. Empty if [structs] cannot lay it out, as for a
  /// union or a packed struct.
  std::vector<StructDeclaration> structs;
};

struct KernelReading {
  Signature signature;
  std::vector<ParameterUse> uses;  ///< one for each parameter
  std::vector<int> range_powers;   ///< of n in each dimension; 0 for a single group
  bool uses_groups = false;
  std::vector<std::int64_t> group_hint;  ///< constants that group ids are multiplied by; 0 for none
  bool uses_floats = false;
  bool uses_atomics = false;
};

}  // namespace clcompare
