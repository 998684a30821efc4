#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/core/enum_names.hpp"

namespace clcompare {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };
constexpr auto spellings(Scalar /*tag*/) {
  return std::array{"char", "uchar", "short", "ushort", "int",   "uint",
                    "long", "ulong", "half",  "float",  "double"};
}

/// An OpenCL scalar or vector type, such as `int` or `float4`.
struct ElementType {
  Scalar scalar = Scalar::f32;
  int lanes = 1;
  bool operator==(const ElementType&) const = default;
};

std::optional<ElementType> parse_element_type(std::string_view name);
std::string name_of(ElementType type);
std::vector<ElementType> all_element_types();

bool is_floating(Scalar scalar);
bool is_signed(Scalar scalar);
std::size_t size_bytes(Scalar scalar);

/// Programs pass an int for a uint freely, and both have the same bits.
bool same_but_for_sign(Scalar left, Scalar right);

/// A three-lane vector takes the room of four.
int stored_lanes(ElementType type);
std::size_t size_bytes(ElementType type);

/// Reads one scalar. long double holds every value of every type exactly, 64-bit integers too.
long double load_scalar(Scalar scalar, const std::byte* address);

/// Writes one scalar. An integer type needs a value within its range.
void store_scalar(Scalar scalar, long double value, std::byte* address);

}  // namespace clcompare
