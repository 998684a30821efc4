// What to try when a sketch overruns, races or does nothing.

#include <algorithm>

#include "draft/sketch.hpp"

namespace clcompare {
namespace {

std::vector<std::string> other_values(const SketchNumber& number, const Sketch& sketch) {
  if (is_floating(number.scalar)) return {"2.0"};
  if (size_bytes(number.scalar) == 1) return {"0", "2"};
  // An index past an array in a struct stays within the buffer, so no trial would show it.
  if (number.role == IntegerRole::array_length)
    return {std::to_string(std::max(1L, std::stol(number.value) / 4))};
  // Were it fixed, most work-items would do nothing.
  if (number.role == IntegerRole::range_size) return {"n", "n*n", "4*n", "16*n"};
  std::vector<std::string> values{"n", "0", "1", "n*n", "2", "16", "4*n", "16*n"};
  // A loop that never runs has no faults, and is not worth timing.
  if (number.role != IntegerRole::unknown && number.role != IntegerRole::offset)
    std::erase(values, "0");
  const auto& group = sketch.launches.front().group;
  if (!group.empty()) values.push_back(std::to_string(group.front()));
  return values;
}

/// A group of one would hide every missing barrier, and no host program uses it.
std::vector<std::vector<std::int64_t>> other_groups(const SketchLaunch& launch) {
  if (launch.group.empty() || !launch.kernel.signature.required_local.empty()) return {};
  if (launch.group.size() == 1) return {{128}, {64}, {32}, {16}, {256}, {8}};
  if (launch.group.size() == 2) return {{8, 8}, {16, 16}, {32, 8}, {64, 1}, {4, 4}, {32, 32}};
  return {{8, 8, 1}, {16, 16, 1}, {64, 1, 1}, {2, 2, 2}};
}

void add_other_launches(const Sketch& sketch, std::size_t index, std::vector<Sketch>& others) {
  const SketchLaunch& launch = sketch.launches[index];
  const auto changed = [&]() -> SketchLaunch& {
    return others.emplace_back(sketch).launches[index];
  };
  for (const auto& group : other_groups(launch)) {
    if (group != launch.group) changed().group = group;
  }
  // A stencil with no guard is launched on the inside of its data.
  for (const std::int64_t offset : {1, 4, 16}) {
    if (offset > launch.offset) changed().offset = offset;
  }
  const auto& powers = launch.kernel.range_powers;
  const auto change_power = [&](std::size_t axis, int power) {
    SketchLaunch& other = changed();
    other.kernel.range_powers[axis] = power;
    other.has_other_range = true;
  };
  for (std::size_t axis = 1; axis < powers.size(); ++axis) {
    if (powers[axis] > 0) change_power(axis, 0);
  }
  if (powers.front() > 0) change_power(0, powers.front() - 1);
}

void add_other_fills(const Sketch& sketch, std::size_t index, std::vector<Sketch>& others) {
  const auto& fills = sketch.arrays[index].fills;
  for (std::size_t field = 0; field < fills.size(); ++field) {
    if (!fills[field].is_adjustable) continue;
    std::vector<std::string> texts{"{ constant = 0 }", "{ constant = 1 }", "{ random = [0, 2] }"};
    if (size_bytes(fills[field].scalar) >= sizeof(int))
      texts.insert(texts.begin(), {"{ ramp = [0, 1] }", "{ ramp = [0, 16] }"});
    if (sketch.arrays[index].use.is_atomic) texts = {"{ constant = 1 }"};
    if (is_floating(fills[field].scalar)) texts = {"{ ramp = [0, 0.01] }", "{ random = [-1, 1] }"};
    for (const std::string& text : texts) {
      if (text != fills[field].text)
        others.emplace_back(sketch).arrays[index].fills[field].text = text;
    }
  }
}

/// Where several integers are too large at once, no single change gets past the kernel's guards.
void add_single_sizes(const Sketch& sketch, std::vector<Sketch>& others) {
  const auto grows = [](const SketchNumber& number) { return number.value.ends_with('n'); };
  if (std::ranges::count_if(sketch.numbers, grows) < 3) return;
  for (std::size_t kept = 0; kept < sketch.numbers.size(); ++kept) {
    if (!grows(sketch.numbers[kept])) continue;
    auto& numbers = others.emplace_back(sketch).numbers;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i == kept || !grows(numbers[i])) continue;
      numbers[i].value = "1";
      numbers[i].is_guess = true;
    }
  }
}

}  // namespace

std::vector<Sketch> other_sketches(const Sketch& sketch) {
  std::vector<Sketch> others;
  for (std::size_t i = 0; i < sketch.arrays.size(); ++i) {
    if (sketch.arrays[i].use.is_atomic) add_other_fills(sketch, i, others);
  }
  for (std::size_t i = 0; i < sketch.launches.size(); ++i) add_other_launches(sketch, i, others);

  // Every number gets its likeliest value before any gets its next.
  std::vector<std::vector<std::string>> choices;
  choices.reserve(sketch.numbers.size());
  std::size_t rounds = 3;  // Single sizes come in the second, and fills in the third.
  for (const SketchNumber& number : sketch.numbers)
    rounds = std::max(rounds, choices.emplace_back(other_values(number, sketch)).size());
  for (std::size_t choice = 0; choice < rounds; ++choice) {
    for (std::size_t i = 0; i < sketch.numbers.size(); ++i) {
      const auto& values = choices[i];
      if (choice >= values.size() || values[choice] == sketch.numbers[i].value) continue;
      SketchNumber& number = others.emplace_back(sketch).numbers[i];
      number.value = values[choice];
      number.is_guess = true;
    }
    if (choice == 1) add_single_sizes(sketch, others);
    for (std::size_t i = 0; choice == 2 && i < sketch.arrays.size(); ++i) {
      if (!sketch.arrays[i].use.is_atomic) add_other_fills(sketch, i, others);
    }
  }
  return others;
}

}  // namespace clcompare
