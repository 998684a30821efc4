#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/job/structs.hpp"

namespace clcompare {

/// A field of a structured array, with those of nested ones taken apart as in a StructType.
struct NpyField {
  std::string name;
  Scalar scalar = Scalar::f32;
  bool big_endian = false;
  std::int64_t count = 1;  ///< the product of its shape
  std::int64_t offset_bytes = 0;
  std::vector<std::int64_t> shape;
};

/// What stands before the data in a .npy file (see numpy.lib.format).
struct NpyHeader {
  Scalar scalar = Scalar::f32;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
  std::int64_t count = 1;  ///< the product of the shape
  std::size_t size_bytes = 0;
  std::vector<NpyField> fields;  ///< of a structured array, less its padding
  std::int64_t item_bytes = 0;
};

/// Reads the header, of version 1, 2 or 3, from the start of a file. Throws an InputError that
/// goes on from the file's name: "is cut short in its header".
NpyHeader parse_npy_header(std::string_view file_start);

/// A version 1 header for data in this machine's byte order and in C order.
std::string format_npy_header(Scalar scalar, const std::vector<std::int64_t>& shape);

std::string format_npy_header(const StructType& type, std::int64_t count);

std::string numpy_shape(const std::vector<std::int64_t>& shape);  ///< "(3, 4)"
std::string numpy_name(Scalar scalar);                            ///< "float32"

}  // namespace clcompare
