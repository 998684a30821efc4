#include <cmath>

#include <doctest/doctest.h>

#include "clcompare/measure/expected.hpp"

namespace clcompare {
namespace {

template <typename Values>
std::string mismatch_of(const Buffer& buffer, const Values& got, const Values& expected,
                        const Tolerance& tolerance = {}) {
  return buffer_difference(buffer, std::as_bytes(std::span(got)),
                           std::as_bytes(std::span(expected)), tolerance)
      .mismatch.value_or("");
}

TEST_CASE("each field of a struct has the tolerance of its own type and scale") {
  struct Item {
    float far;
    float near;
    int id;
    int padding;
    double exact;
  };
  const Buffer buffer{.name = "items",
                      .type = {Scalar::u8},
                      .count = 2,
                      .struct_type = lay_out_struct(
                          "Item", {"float far", "float near", "int id", "double exact"}, {})};
  const Item item{500, 1e-4F, 100'000'000, 0, 1};
  const auto with_second = [&](const Item& second) {
    return mismatch_of(buffer, std::array{item, second}, std::array{item, item});
  };
  CHECK(with_second({500.001F, std::nextafter(1e-4F, 1.0F), 100'000'000, 77, 1 + 1e-13}).empty());
  CHECK(with_second({500, 2e-4F, 100'000'000, 0, 1}).ends_with("[1].near is 0.0002, not 0.0001"));
  CHECK(with_second({500, 1e-4F, 100'000'001, 0, 1}).starts_with("buffer \"items.id\" differs"));
  CHECK(with_second({500, 1e-4F, 100'000'000, 0, 1 + 1e-7}).starts_with("buffer \"items.exact\""));
}

TEST_CASE("only a normalized pixel may be one step off") {
  using Pixels = std::array<std::uint8_t, 2>;
  Buffer image{.name = "photo",
               .type = {Scalar::u8},
               .count = 2,
               .access = Access::out,
               .image = ImageShape{{1, 2}, ImageFormat::unorm_int8}};
  const Pixels right{10, 20};
  CHECK(mismatch_of(image, Pixels{9, 21}, right).empty());
  CHECK(mismatch_of(image, Pixels{9, 21}, right, {.atol = 1e-6}).empty());
  CHECK(mismatch_of(image, Pixels{10, 22}, right).ends_with("photo[1][0] is 22, not 20"));
  CHECK(mismatch_of(image, Pixels{10, 22}, right, {.atol = 2}).empty());
  CHECK_FALSE(mismatch_of(image, Pixels{9, 20}, right, {.atol = 0}).empty());
  image.image->format = ImageFormat::unsigned_int8;
  CHECK_FALSE(mismatch_of(image, Pixels{9, 20}, right).empty());
}

}  // namespace
}  // namespace clcompare
