#include "clcompare/programs/output_values.hpp"

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

namespace clcompare {
namespace {

template <typename Value>
OutputCheck check_of(const OutputType& type, const std::vector<Value>& got,
                     const std::vector<Value>& expected) {
  return compare_values(type, std::as_bytes(std::span(got)), std::as_bytes(std::span(expected)), {})
      .check;
}

TEST_CASE("counts may move to the next bin, if they come from floats and none is lost") {
  OutputType counts{.element = ElementType{Scalar::i32}, .is_from_floats = true};
  std::vector<std::int32_t> expected(256);
  for (int bin = 0; bin < 256; ++bin) expected[bin] = 1000 + 50 * (bin % 7);
  auto got = expected;
  got[9] -= 3;
  got[10] += 3;
  CHECK(check_of(counts, got, expected) == OutputCheck::close);
  SUBCASE("a lost count") { --got[200]; }
  SUBCASE("all in the next bin") { std::rotate(got.begin(), got.begin() + 1, got.end()); }
  SUBCASE("no floats") { counts.is_from_floats = false; }
  CHECK(check_of(counts, got, expected) == OutputCheck::differs);
}

TEST_CASE("a few pixels may be one step off, and very few may cross a threshold") {
  const OutputType pixels{.element = ElementType{Scalar::u8}, .is_from_floats = true};
  std::vector<std::uint8_t> expected(100'000);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = i % 3 == 0 ? 0 : 255;
  auto got = expected;
  got[3] = 255;
  CHECK(check_of(pixels, got, expected) == OutputCheck::close);
  SUBCASE("a value that is no label") { got[3] = 100; }
  SUBCASE("a row that is missing") { std::fill(got.end() - 100, got.end(), 0); }
  SUBCASE("a third are one step off") { std::ranges::replace(got = expected, 0, 1); }
  CHECK(check_of(pixels, got, expected) == OutputCheck::differs);
}

TEST_CASE("bytes of an unknown type are close only if they match as floats") {
  std::vector<float> expected(1000);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 1.5F + std::sin(0.1F * i);
  auto got = expected;
  got[7] = std::nextafter(got[7], 9.0F);
  CHECK(check_of({}, got, expected) == OutputCheck::close);
  got[7] *= 1.01F;
  CHECK(check_of({}, got, expected) == OutputCheck::differs);
  CHECK(check_of<std::int32_t>({}, {1000, 2001}, {1000, 2000}) == OutputCheck::differs);
}

}  // namespace
}  // namespace clcompare
