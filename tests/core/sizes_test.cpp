#include "clcompare/core/sizes.hpp"

#include <random>

#include <doctest/doctest.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

using Sizes = std::vector<std::int64_t>;

TEST_CASE("sizes are read exactly") {
  const std::vector<std::pair<std::string, std::int64_t>> examples{
      {"4096", 4096},
      {" +7 ", 7},
      {"1e6", 1'000'000},
      {"2.5E+3", 2500},
      {"16M", 16'000'000},
      {"16Mi", 16'777'216},
      {"16 mi", 16'777'216},
      {"1K", 1000},
      {"4.35M", 4'350'000},
      {".5Ki", 512},
      {"1200e-2", 12},
      {"1Ti", 1099511627776},
      {"9007199254740993", 9007199254740993},
      {"9223372036854775807", INT64_MAX}};
  for (const auto& example : examples) CHECK(parse_size(example.first) == example.second);
}

TEST_CASE("a list is sorted, and a range keeps its ends") {
  CHECK(parse_size_request("1k, 10,1000").sizes == Sizes{10, 1000});
  CHECK(parse_size_request("100,200,400").sizes == Sizes{100, 200, 400});
  CHECK(parse_size_request("65, 536").sizes == Sizes{65, 536});
  CHECK_FALSE(parse_size_request("1,2").is_range);
  CHECK(parse_size_request("1.5k .. 16M").sizes == Sizes{1500, 16'000'000});
  CHECK(parse_size_request("1..2").is_range);
  CHECK(parse_size_request("8..8").sizes == Sizes{8});
}

TEST_CASE("a bad size gets its cause and the nearest valid choice") {
  const std::vector<std::pair<std::string, std::string>> examples{
      {"0", "too small; the smallest size is 1"},
      {"-5", "negative; the smallest size is 1"},
      {"1,000,000", "write 1000000"},
      {"4,096", "write 4096"},
      {"65,536", "write 65536"},
      {"8,454,144", "write 8454144"},
      {"1_000", "write 1000"},
      {"1.000.000", "write 1000000"},
      {"1e30", "too large; the largest size is 9223372036854775807"},
      {"1e99999999999999999999", "too large"},
      {"9223372036854775808", "too large"},
      {"abc", "not a number; write one such as 4096"},
      {"nan", "not a number"},
      {"", "not a number"},
      {"2.6", "not a whole number; the nearest is 3"},
      {"16MiB", "not bytes; write 16Mi"},
      {"16x16", "ends in \"x16\""},
      {"1,,2", "empty entry"},
      {"16M..1k", "write 1k..16M"},
      {"1k..", "two ends"},
      {"1...5", "two ends"}};
  for (const auto& example : examples) {
    CHECK_THROWS_WITH_AS(parse_size_request(example.first),
                         doctest::Contains(example.second.c_str()), InputError);
  }
}

TEST_CASE("any size reads back from every way of writing it") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const auto plain = static_cast<std::int64_t>((random() >> (1 + random() % 63)) | 1);
    const auto digits = std::to_string(plain);
    REQUIRE(parse_size(digits) == plain);
    REQUIRE(parse_size("0." + digits + "e" + std::to_string(digits.size())) == plain);
    const auto small = plain % 1'000'000;
    for (const auto size : {plain, small * 1000, small * kibi, small * gibi}) {
      REQUIRE(parse_size(format_size(size)) == size);
    }
    REQUIRE(parse_size(std::to_string(small) + "e-6M") == small);
  }
}

TEST_CASE("any text is refused, or gives ascending positive sizes") {
  std::mt19937_64 random(2);
  const std::string letters = "0011259..,,eE-+ kMi";
  int accepted = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    std::string text(1 + random() % 7, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    CAPTURE(text);
    try {
      std::int64_t previous = 0;
      for (const auto size : parse_size_request(text).sizes) {
        REQUIRE(size > previous);
        previous = size;
      }
      ++accepted;
    } catch (const InputError& error) {
      REQUIRE(std::string(error.what()).starts_with("the size"));
    }
  }
  CHECK(accepted > 500);
}

TEST_CASE("quantities take a prefix and their own unit") {
  CHECK(parse_quantity("64MiB", "B") == 64 * 1048576.0);
  CHECK(parse_quantity("64mb", "B") == 64e6);
  CHECK(parse_quantity("0", "B") == 0);
  CHECK(parse_quantity("2GiB/s", "B/s") == 2 * 1073741824.0);
  CHECK(parse_quantity("25G", "B/s") == 25e9);
  CHECK(parse_quantity("1.5 TFLOP/s", "FLOP/s") == 1.5e12);
  CHECK(parse_quantity("1.5 TFLOPS", "FLOP/s") == 1.5e12);
  CHECK(parse_quantity("16us", "s") * 1e6 == doctest::Approx(16));
  CHECK(parse_quantity("16 µs", "s") * 1e6 == doctest::Approx(16));
  CHECK(parse_quantity("2ms", "s") == 0.002);
  CHECK_THROWS_WITH(parse_quantity("10Gb/s", "B/s"), doctest::Contains("bits"));
  CHECK_THROWS_WITH(parse_quantity("2GiB", "B/s"), doctest::Contains("is not in B/s"));
  CHECK_THROWS_WITH(parse_quantity("-1B", "B"), doctest::Contains("negative"));
  CHECK_THROWS_WITH(parse_quantity("1e999", "B"), doctest::Contains("too large"));
  CHECK_THROWS_WITH(parse_quantity("inf", "B"), doctest::Contains("not a number"));
}

}  // namespace
}  // namespace clcompare
