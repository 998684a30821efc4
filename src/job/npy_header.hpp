#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/core/element_type.hpp"

namespace clcompare {

/// What stands before the data in a .npy file (see numpy.lib.format).
struct NpyHeader {
  Scalar scalar = Scalar::f32;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::int64_t count = 1;  ///< the product of the shape
  std::size_t size_bytes = 0;
};

/// Reads the header, of version 1, 2 or 3, from the start of a file. Throws an InputError that
/// goes on from the file's name: "is cut short in its header".
NpyHeader parse_npy_header(std::string_view file_start);

/// A version 1 header for data in this machine's byte order and in C order.
std::string format_npy_header(Scalar scalar, const std::vector<std::int64_t>& shape);

std::string numpy_name(Scalar scalar);  ///< "float32"

}  // namespace clcompare
