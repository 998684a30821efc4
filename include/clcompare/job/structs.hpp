#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "clcompare/core/element_type.hpp"

namespace clcompare {

/// A number, a vector, or an array of either, within a struct.
struct Field {
  std::string name;  ///< as C reaches it: "mass", or "pose.angle" within a nested struct
  ElementType type;
  std::vector<std::int64_t> extents;  ///< of an array
  std::int64_t offset_bytes = 0;
  bool operator==(const Field&) const = default;
};

/// A struct, with those within it taken apart into their fields.
struct StructType {
  std::string name;
  std::vector<Field> fields;
  std::int64_t size_bytes = 0;
  std::int64_t alignment_bytes = 1;
  bool operator==(const StructType&) const = default;
};

/// 1, or the product of an array's extents.
std::int64_t length_of(const Field& field);

/// "[1][0]" for the third of an array with the extents 2 and 2.
std::string subscripts_of(std::int64_t index, const std::vector<std::int64_t>& extents);

/// "float history[3]"
std::string declaration_of(const Field& field);

/// Lays a struct out as OpenCL C does. Each of `fields` is a declaration such as "float4 position"
/// or "int ids[3]", whose type may be one of `known`. Throws an InputError.
StructType lay_out_struct(const std::string& name, const std::vector<std::string>& fields,
                          std::span<const StructType> known);

/// One field of each struct in `memory`, packed into an array.
std::vector<std::byte> gather_field(const StructType& type, const Field& field,
                                    std::span<const std::byte> memory);

/// The way back.
void scatter_field(const StructType& type, const Field& field, std::span<const std::byte> packed,
                   std::span<std::byte> memory);

}  // namespace clcompare
