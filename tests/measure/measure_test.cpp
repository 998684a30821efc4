#include <cmath>

#include <doctest/doctest.h>

#include "clcompare/core/stopwatch.hpp"
#include "clcompare/measure/backend.hpp"
#include "clcompare/measure/expected.hpp"
#include "clcompare/measure/sampling.hpp"

using namespace clcompare;

namespace {

template <typename Value>
Mismatch compare(const char* type_name, const std::vector<Value>& got,
                 const std::vector<Value>& expected, const Tolerance& tolerance = {}) {
  const auto type = parse_element_type(type_name).value();
  const Buffer buffer{.name = "y", .type = type, .count = std::ssize(got) / stored_lanes(type)};
  return buffer_difference(buffer, std::as_bytes(std::span(got)),
                           std::as_bytes(std::span(expected)), tolerance)
      .mismatch;
}

std::vector<double> scattered(int count) {
  std::vector<double> samples(count);
  for (int i = 0; i < count; ++i) samples[i] = 1 + i % 2;
  return samples;
}

}  // namespace

TEST_CASE("sampling stops for the right reason") {
  const SamplingRule rule{
      .budget_s = 1, .ceiling_s = 10, .converge_samples = 15, .max_samples = 50};
  const std::vector<double> steady(15, 1.0);
  CHECK(reason_to_stop(rule, {steady}, 0) == Stop::converged);
  CHECK_FALSE(reason_to_stop(rule, {std::vector<double>(14, 1.0)}, 0));
  CHECK_FALSE(reason_to_stop(rule, {steady, scattered(15)}, 0));
  CHECK(reason_to_stop(rule, {scattered(50)}, 0) == Stop::sample_limit);
  CHECK(reason_to_stop(rule, {scattered(6)}, 2) == Stop::time_budget);
  CHECK_FALSE(reason_to_stop(rule, {scattered(5)}, 2));
  CHECK(reason_to_stop(rule, {scattered(2)}, 11) == Stop::time_budget);
}

TEST_CASE("long runs may end at three samples, and never at two") {
  const SamplingRule rule{.budget_s = 0.1, .patience_s = 1, .ceiling_s = 10};
  CHECK(reason_to_stop(rule, {scattered(3)}, 2) == Stop::time_budget);
  CHECK_FALSE(reason_to_stop(rule, {scattered(3)}, 0.5));
  CHECK_FALSE(reason_to_stop(rule, {scattered(2)}, 2));
}

TEST_CASE("large blocks are poisoned and copied to their last byte, and no further") {
  for (const std::size_t size : {0UL, 5UL, (32UL << 20) + 3}) {
    std::vector<std::byte> from(size + 1);
    std::vector<std::byte> to(size + 1, std::byte{1});
    poison_memory(std::span(from).first(size), Poison::second, Scalar::f32);
    copy_memory(from, std::span(to).first(size));
    CHECK(std::ranges::count(to, poison_byte(Poison::second, Scalar::f32)) == size);
    CHECK(from.back() == std::byte{0});
    CHECK(to.back() == std::byte{1});
  }
}

TEST_CASE("each quantity records its own reason, and keeps its outliers") {
  int calls = 0;
  const auto timings =
      sample({.warm_up_s = 0, .budget_s = 600, .ceiling_s = 600, .max_samples = 40}, [&] {
        ++calls;
        return std::vector<double>{calls == 3 ? 99.0 : 1.0, 1.0 * calls};
      });
  CHECK(timings[0].stopped == Stop::converged);
  CHECK(timings[0].median_s == 1);
  CHECK(timings[0].samples_s[2] == 99);
  CHECK(timings[1].stopped == Stop::sample_limit);
}

TEST_CASE("spaced samples of an instant call still span their time") {
  const Stopwatch watch;
  const auto timings = sample({.warm_up_s = 0, .max_samples = 6, .spacing_s = 0.005},
                              [] { return std::vector{1.0}; });
  CHECK(timings[0].samples_s.size() == 6);
  CHECK(watch.elapsed_s() >= 0.03);
}

TEST_CASE("rounds pool their samples and keep their medians") {
  auto timing = summarise({1, 1, 1}, Stop::converged);
  merge_round(timing, summarise({2, 2, 2}, Stop::time_budget));
  merge_round(timing, summarise({3, 3, 3}, Stop::converged));
  CHECK(timing.median_s == 2);
  CHECK(timing.round_medians_s == std::vector<double>{1, 2, 3});
  CHECK(timing.stopped == Stop::time_budget);
}

TEST_CASE("floats may differ by rounding, and no more") {
  CHECK_FALSE(compare<float>("float", {1.000001F, 2, 1e-7F}, {1, 2, 0}));
  CHECK(compare<float>("float", {1, 2.5F, 3}, {1, 2, 3}) ==
        "buffer \"y\" differs in 1 of 3 values: y[1] is 2.5, not 2");
  CHECK(compare<float>("float", {1.001F}, {1}).value().find("raise [check] rtol") !=
        std::string::npos);
  CHECK_FALSE(compare<float>("float", {1.001F}, {1}, {.rtol = 0.01}));
  CHECK(compare<float>("float", {1.000001F}, {1}, {.rtol = 0}));
}

TEST_CASE("a huge value does not hide an error among small ones") {
  CHECK(compare<float>("float", {1e30F, 1, 1, 5}, {1e30F, 1, 1, 1}));
}

TEST_CASE("NaN and infinity match only themselves") {
  CHECK(compare<float>("float", {NAN}, {1}));
  CHECK(compare<float>("float", {1}, {NAN}));
  CHECK(compare<float>("float", {1e38F}, {INFINITY}));
  CHECK_FALSE(compare<float>("float", {-NAN, INFINITY}, {NAN, INFINITY}));
}

TEST_CASE("integers are exact, however large, and whatever rtol says") {
  CHECK(compare<std::int64_t>("long", {INT64_MAX}, {INT64_MAX - 1}, {.rtol = 0.1}));
  CHECK_FALSE(compare<int>("int", {5}, {6}, {.atol = 1}));
}

TEST_CASE("the fourth lane of a three-lane vector is padding") {
  CHECK_FALSE(compare<float>("float3", {1, 2, 3, 9}, {1, 2, 3, 0}));
  CHECK(compare<float>("float4", {1, 2, 3, 9}, {1, 2, 3, 0}));
}

TEST_CASE("a damaged guard zone gives the index that was written") {
  const Buffer buffer{.name = "y", .count = 10};
  const std::vector<std::byte> whole(64, guard_byte);
  auto damaged = whole;
  damaged[60] = std::byte{0};
  CHECK_FALSE(describe_overrun(buffer, whole, whole));
  CHECK(describe_overrun(buffer, whole, damaged).value().find("index 25 ") != std::string::npos);
  CHECK(describe_overrun(buffer, damaged, whole).value().find("index -1 ") != std::string::npos);
}

TEST_CASE("a marker that fills most of an output hides no mistake in the rest") {
  for (const float marker : {std::numeric_limits<float>::max(), -1e30F, 1e9F, 99999.0F}) {
    for (const std::size_t results_every : {3, 50, 20'000}) {
      std::vector<float> expected(100'000, marker);
      for (std::size_t i = 1; i < expected.size(); i += results_every) expected[i] = 1 + i % 17;
      auto got = expected;
      got[1] += 0.01F;
      CHECK(compare("float", got, expected));
      got[1] = std::nextafter(expected[1], 0.0F);
      CHECK_FALSE(compare("float", got, expected));
    }
  }
}

TEST_CASE("a sum that cancels may be off by the rounding of its terms") {
  for (const float scale : {1.0F, 1e9F}) {
    std::vector<float> expected(1000);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = scale * std::sin(0.7F * i);
    auto got = expected;
    got[0] = 1e-7F * scale;
    CHECK_FALSE(compare("float", got, expected));
  }
}
