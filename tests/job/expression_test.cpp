#include "job/expression.hpp"

#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "job/job_folder.hpp"

namespace clcompare {
namespace {

std::int64_t value_of(const std::string& text) {
  return evaluate(parse_expression(text, "job.toml:7"), {{"n", 100}, {"lowest", INT64_MIN}});
}

TEST_CASE("expressions follow the usual precedence, and division rounds down") {
  const std::vector<std::pair<std::string, std::int64_t>> examples{
      {"2 + 3*4", 14},
      {"(2 + 3)*4", 20},
      {"10 - 4 - 3", 3},
      {"n/3*3", 99},
      {"-7/2", -4},
      {"7/-2", -4},
      {"-7 % 3", 2},
      {"7 % -3", -2},
      {"65536*65536", 4294967296},
      {"ceil_div(n, 16)", 7},
      {"ceil_div(-7, 2)", -3},
      {"round_up(n, 16)", 112},
      {"round_up(96, 16)", 96},
      {"min(n, 5, 9)", 5},
      {" max (n,\t- -5) ", 100},
      {"0xFF + 010", 265},
      {"lowest % -1", 0},
      {"9223372036854775807", INT64_MAX}};
  for (const auto& example : examples) {
    CAPTURE(example.first);
    CHECK(value_of(example.first) == example.second);
  }
}

TEST_CASE("a bad expression gets its place and cause") {
  const std::vector<std::pair<std::string, std::string>> examples{
      {"n/(n - 100)", "division by zero in \"n/(n - 100)\", with n = 100"},
      {"n % 0", "division by zero"},
      {"round_up(n, 0)", "division by zero"},
      {"4294967296*4294967296", "overflow"},
      {"lowest/-1", "overflow"},
      {"-lowest", "overflow"},
      {"round_up(9223372036854775807, 2)", "overflow"},
      {"9223372036854775808", "overflows"},
      {"n*0.5", "\"0.5\" is not a whole number"},
      {"2n", "not a whole number"},
      {"n^2", "at \"^2\""},
      {"(n", "expected \")\" at the end"},
      {"", "expected a number or a name"},
      {"roundup(n, 2)", "did you mean \"round_up\"?"},
      {"ceil_div(n, 2, 2)", "two arguments"},
      {"min(n)", "two arguments"},
      {"m", "unknown name \"m\""},
      {std::string(500, '('), "nested more than 64"},
      {std::string(500, '-') + "1", "nested more than 64"},
      {std::string(5000, '1'), "longer than the limit"}};
  for (const auto& example : examples) {
    const auto message = error_of([&] { value_of(example.first); });
    CAPTURE(message);
    CHECK(message.starts_with("job.toml:7: "));
    CHECK(mentions(message, example.second));
  }
}

/// A random expression and its value, worked out in long doubles, whose 64 or more bits of
/// mantissa hold every valid value. The value is NaN where the expression is an error.
struct Sample {
  std::string text;
  long double value;
};

Sample random_sample(std::mt19937_64& random, int depth) {
  if (depth == 0) {
    const auto number = static_cast<std::int64_t>(random()) >> (1 + random() % 63);
    return {std::to_string(number), static_cast<long double>(number)};
  }
  const auto left = random_sample(random, depth - 1);
  const auto right = random_sample(random, static_cast<int>(random() % depth));
  const auto a = left.value;
  const auto b = right.value;
  const auto truncated = std::fmod(a, b);
  const auto remainder = truncated != 0 && (a < 0) != (b < 0) ? truncated + b : truncated;
  const auto quotient = (a - remainder) / b;
  const auto ceiling = quotient + (remainder != 0 ? 1 : 0);
  const auto infix = [&](const char* sign) { return "(" + left.text + sign + right.text + ")"; };
  const std::vector<Sample> choices{{infix("+"), a + b},
                                    {infix(" - "), a - b},
                                    {infix("*"), a * b},
                                    {infix("/"), quotient},
                                    {infix("%"), remainder},
                                    {"min" + infix(","), std::min(a, b)},
                                    {"max" + infix(", "), std::max(a, b)},
                                    {"ceil_div" + infix(","), ceiling},
                                    {"round_up" + infix(","), ceiling * b}};
  auto sample = choices[random() % choices.size()];
  if (std::isnan(a + b) || sample.value < -0x1p63L || sample.value >= 0x1p63L) sample.value = NAN;
  return sample;
}

TEST_CASE("random expressions agree with floating-point arithmetic, errors included") {
  std::mt19937_64 random(3);
  int errors = 0;
  constexpr int trials = 5000;
  for (int trial = 0; trial < trials; ++trial) {
    const auto sample = random_sample(random, 1 + trial % 4);
    CAPTURE(sample.text);
    if (std::isnan(sample.value)) {
      REQUIRE_THROWS_AS(value_of(sample.text), InputError);
      ++errors;
    } else {
      REQUIRE(value_of(sample.text) == static_cast<std::int64_t>(sample.value));
    }
  }
  CHECK(errors > trials / 20);
  CHECK(errors < trials / 2);
}

}  // namespace
}  // namespace clcompare
