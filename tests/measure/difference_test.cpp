#include "clcompare/measure/difference.hpp"

#include <doctest/doctest.h>

#include "measure/computations.hpp"

namespace clcompare::computations {
namespace {

constexpr unsigned seeds = 8;

Mismatch judged(const Computation& made, const Floats& got, const Floats& expected,
                const Tolerance& tolerance = {}) {
  const ElementType type = parse_element_type(made.type).value();
  const Buffer buffer{.name = "y", .type = type, .count = std::ssize(got) / type.lanes};
  return buffer_difference(
             buffer, std::as_bytes(std::span(got)), std::as_bytes(std::span(expected)), tolerance,
             {std::as_bytes(std::span(made.before)), !made.before.empty(), made.launches})
      .mismatch;
}

/// Whether the damage is caught both alone and on top of a change in the rounding.
bool is_caught(const Computation& made, const std::function<float(std::size_t, float)>& damage) {
  return std::ranges::all_of(std::array{made.one_way, made.other_way}, [&](Floats got) {
    for (std::size_t i = 0; i < got.size(); ++i) got[i] = damage(i, got[i]);
    return judged(made, got, made.one_way).has_value();
  });
}

/// What a value was before the kernel ran. A captured output often starts from zeros.
float start_of(const Computation& made, std::size_t i) {
  return made.before.empty() ? 0 : made.before[i];
}

TEST_CASE("a change in the rounding passes, whichever way is expected") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    for (const Computation& made : all(seed)) {
      INFO(made.name, ", seed ", seed);
      REQUIRE(made.one_way != made.other_way);
      CHECK(judged(made, made.other_way, made.one_way).value_or("") == "");
      CHECK(judged(made, made.one_way, made.other_way).value_or("") == "");
    }
  }
}

TEST_CASE("damage to all of a lane, or to one of its values in a hundred, is caught") {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    for (const Computation& made : all(seed)) {
      for (int lane = 0; lane < made.record_length; ++lane) {
        if (lane == made.empty_lane) continue;
        for (const std::size_t every : {1, 100}) {
          INFO(made.name, ", seed ", seed, ", lane ", lane, ", every ", every);
          const auto is_hit = [&](std::size_t i) {
            return i % (every * made.record_length) == seed % every * made.record_length + lane;
          };
          const auto unwritten = [&](std::size_t i, float value) {
            return is_hit(i) ? start_of(made, i) : value;
          };
          const auto flipped = [&](std::size_t i, float value) {
            return is_hit(i) ? 2 * start_of(made, i) - value : value;
          };
          CHECK(is_caught(made, unwritten));
          CHECK(is_caught(made, flipped));
        }
      }
    }
  }
}

TEST_CASE("the smallest of values that span many orders of magnitude count too") {
  Random random(1);
  const Computation made = bell_curve(random);
  for (const float cut_off : {1e-28F, 1e-20F, 1e-16F}) {
    CHECK(is_caught(made, [&](std::size_t, float value) { return value < cut_off ? 0 : value; }));
    CHECK(is_caught(
        made, [&](std::size_t, float value) { return value < cut_off ? 1.01F * value : value; }));
  }
}

TEST_CASE("a block of small values counts beside a larger block of large ones") {
  Random random(2);
  Computation made;
  for (int i = 0; i < records; ++i) {
    const float x = uniform(random, -1, 1) * (i < records / 20 ? 0.1F : 1e4F);
    made.add(x / 3, x * (1.0F / 3));
  }
  CHECK_FALSE(judged(made, made.other_way, made.one_way));
  CHECK(is_caught(made, [](std::size_t i, float value) { return i < records / 20 ? 0 : value; }));
}

TEST_CASE("integers that are kept in floats may not be off by one") {
  Random random(3);
  const Computation counted = counts(random);
  const auto one_more = [](std::size_t i, float value) { return i == 7 ? value + 1.25F : value; };
  CHECK(is_caught(counted, one_more));
  CHECK(is_caught(positions_with_ids(random), [](std::size_t i, float value) {
    return i == 7 ? std::nextafter(value, 1.0F) : value;
  }));
}

TEST_CASE("the part of a buffer that is not written hides nothing in the part that is") {
  Random random(6);
  for (Computation made : {counts(random), positions_with_ids(random)}) {
    made.before.assign(made.one_way.size(), NAN);
    while (made.before.size() < std::size_t{12} * records) {
      made.before.push_back(uniform(random, 0, 4e6F));
      made.add(made.before.back(), made.before.back());
    }
    CHECK_FALSE(judged(made, made.other_way, made.one_way));
    CHECK(is_caught(made, [&](std::size_t i, float value) {
      return i == 7 ? made.one_way[7] * (made.record_length == 1 ? 1.000005F : 0) : value;
    }));
  }
}

TEST_CASE("a step that is a tenth too short is caught, though each value is nearly right") {
  Random random(4);
  const Computation made = time_steps(random, 1);
  CHECK(is_caught(made, [&](std::size_t i, float value) {
    return made.before[i] + 0.9F * (value - made.before[i]);
  }));
}

TEST_CASE("a job's own tolerance is all that counts") {
  Random random(5);
  const Computation steps = time_steps(random, 1);
  CHECK(judged(steps, steps.before, steps.one_way)
            .value()
            .ends_with("rtol = 1e-05, which turns those rules off)"));
  CHECK_FALSE(judged(steps, steps.before, steps.one_way, {.rtol = 1e-5}));
  const Computation made = forces(random);
  Floats no_charge = made.one_way;
  for (std::size_t i = 3; i < no_charge.size(); i += 4) no_charge[i] = 0;
  CHECK(judged(made, no_charge, made.one_way).value().find("rounding") == std::string::npos);
  CHECK_FALSE(judged(made, no_charge, made.one_way, {.atol = 0.01}));
}

}  // namespace
}  // namespace clcompare::computations
