#include "clcompare/core/element_type.hpp"

#include <cmath>
#include <cstring>

namespace clcompare {
namespace {

/// IEEE 754 binary16, which C++20 lacks.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  explicit Half(long double value) : bits(std::signbit(value) ? 0x8000 : 0) {
    const long double magnitude = std::abs(value);
    if (std::isnan(value)) {
      bits |= 0x7E00;
    } else if (magnitude >= 65520) {
      bits |= 0x7C00;
    } else {
      const int exponent = std::max(std::ilogb(magnitude), -14);
      const auto steps = std::lrint(std::ldexp(magnitude, 10 - exponent));
      bits |= ((exponent + 14) << 10) + steps;
    }
  }

  explicit operator long double() const {
    const int exponent = (bits >> 10) & 0x1F;
    const int fraction = bits & 0x3FF;
    double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : fraction + 1024, exponent - 25);
    if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }
};

/// Calls `action` with a value of the C++ type that matches `scalar`.
template <typename Action>
auto with_type(Scalar scalar, Action action) {
  // clang-format off
  switch (scalar) {
    case Scalar::i8: return action(std::int8_t{0});
    case Scalar::u8: return action(std::uint8_t{0});
    case Scalar::i16: return action(std::int16_t{0});
    case Scalar::u16: return action(std::uint16_t{0});
    case Scalar::i32: return action(std::int32_t{0});
    case Scalar::u32: return action(std::uint32_t{0});
    case Scalar::i64: return action(std::int64_t{0});
    case Scalar::u64: return action(std::uint64_t{0});
    case Scalar::f16: return action(Half{});
    case Scalar::f32: return action(0.0F);
    case Scalar::f64: break;
  }
  // clang-format on
  return action(0.0);
}

}  // namespace

std::vector<ElementType> all_element_types() {
  std::vector<ElementType> types;
  for (const int lanes : {1, 2, 3, 4, 8, 16}) {
    for (std::size_t i = 0; i < spellings(Scalar{}).size(); ++i) {
      types.push_back({static_cast<Scalar>(i), lanes});
    }
  }
  return types;
}

std::optional<ElementType> parse_element_type(std::string_view name) {
  for (const auto type : all_element_types()) {
    if (name_of(type) == name) return type;
  }
  return std::nullopt;
}

std::string name_of(ElementType type) {
  return name_of(type.scalar) + (type.lanes == 1 ? "" : std::to_string(type.lanes));
}

bool is_floating(Scalar scalar) {
  return scalar == Scalar::f16 || scalar == Scalar::f32 || scalar == Scalar::f64;
}

bool is_signed(Scalar scalar) {
  return with_type(scalar, [](auto value) { return !std::is_unsigned_v<decltype(value)>; });
}

std::size_t size_bytes(Scalar scalar) {
  return with_type(scalar, [](auto value) { return sizeof(value); });
}

bool same_but_for_sign(Scalar left, Scalar right) {
  return size_bytes(left) == size_bytes(right) && is_floating(left) == is_floating(right);
}

int stored_lanes(ElementType type) { return type.lanes == 3 ? 4 : type.lanes; }

std::size_t size_bytes(ElementType type) { return size_bytes(type.scalar) * stored_lanes(type); }

long double load_scalar(Scalar scalar, const std::byte* address) {
  return with_type(scalar, [&](auto value) {
    std::memcpy(static_cast<void*>(&value), address, sizeof(value));
    return static_cast<long double>(value);
  });
}

void store_scalar(Scalar scalar, long double value, std::byte* address) {
  with_type(scalar, [&](auto zero) {
    const auto converted = static_cast<decltype(zero)>(value);
    std::memcpy(address, &converted, sizeof(converted));
  });
}

}  // namespace clcompare
