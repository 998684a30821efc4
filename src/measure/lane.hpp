#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "clcompare/core/element_type.hpp"

namespace clcompare {

/// Every `period`th number of an array of floating-point numbers, from the `first`.
struct Lane {
  Scalar scalar = Scalar::f32;
  std::span<const std::byte> array;
  std::int64_t first = 0;
  std::int64_t period = 1;

  std::size_t width_bytes() const {
    return scalar == Scalar::f32 ? 4 : (scalar == Scalar::f64 ? 8 : 2);
  }
  std::int64_t size() const {
    return (static_cast<std::int64_t>(array.size() / width_bytes()) - first + period - 1) / period;
  }
  std::int64_t place_of(std::int64_t i) const { return first + i * period; }
  const std::byte* address_of(std::int64_t i) const { return &array[place_of(i) * width_bytes()]; }

  double operator[](std::int64_t i) const {
    if (scalar != Scalar::f32) return static_cast<double>(load_scalar(scalar, address_of(i)));
    float value = 0;
    std::memcpy(&value, address_of(i), sizeof(value));
    return value;
  }

  /// The same lane of another array.
  Lane of(std::span<const std::byte> other) const { return {scalar, other, first, period}; }

  /// Whether it is the unused fourth lane of a three-lane vector.
  bool is_padding(ElementType type) const { return type.lanes == 3 && first % 4 == 3; }
};

/// The gap between 1 and the next number of a floating-point type.
double epsilon_of(Scalar scalar);

/// Below this, a device may have flushed a value or one of its factors to zero.
double underflow_of(Scalar scalar);

/// What a sample of a lane's right values tells of their scale. Zeros and NaN count for nothing.
struct LaneScale {
  double median = 0;

  /// Without markers: huge values such as FLT_MAX or 1e9 that mean "nothing here". It stands for
  /// the terms that a result near zero was made from, and so for the error that they may leave in
  /// it.
  double of_results = 0;

  /// The same, but lower where small values are more common than cancelling terms would make them.
  double of_smallest = 0;

  bool has_one_sign = false;
  bool holds_whole_numbers = false;  ///< too many for chance, and all of them exact

  /// Values below this are the bits of integers, as as_float(id) stores them. 0 if there are none.
  double bits_below = 0;
};

/// `before` may be empty. Values that no kernel has touched say little of those that one has.
LaneScale scale_of(const Lane& lane, const Lane& before);

/// The median of how far values have moved, less those that have not.
double typical_change(const Lane& before, const Lane& after);

/// How many lanes an array has: those of its type, or a multiple if it holds records whose numbers
/// have different scales, as a float* may hold x, y, z and a mass.
std::int64_t count_lanes(ElementType type, std::span<const std::byte> array);

}  // namespace clcompare
