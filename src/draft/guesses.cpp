// What a draft had to choose, and the code does not settle.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "draft/sketch.hpp"

namespace clcompare {
namespace {

/// The code settles a range that its sizes bound, or that is the only thing to grow with n.
bool is_range_guessed(const Sketch& sketch, const SketchLaunch& launch) {
  const auto growing =
      std::ranges::count_if(launch.kernel.range_powers, [](int power) { return power > 0; });
  bool shares_n = growing > 1;
  for (const SketchArgument& argument : launch.arguments) {
    shares_n |=
        argument.array && sketch.arrays[*argument.array].parameter.kind == ParameterKind::image;
  }
  std::int64_t bounds = 0;
  for (const ParameterUse& use : launch.kernel.uses) {
    bounds += std::ranges::count(use.integers, IntegerRole::range_size, &IntegerUse::role);
    shares_n |= std::ranges::count(use.integers, IntegerRole::size, &IntegerUse::role) > 0;
  }
  return launch.has_other_range || (growing > 0 && bounds == 0 && shares_n);
}

/// "n x n work-items"
std::string describe_range(const SketchLaunch& launch) {
  std::vector<std::string> extents;
  for (const int power : launch.kernel.range_powers) {
    const std::int64_t fixed = launch.group.empty() ? 1 : launch.group.at(extents.size());
    extents.push_back(power > 0 ? expression_of(power_of_n(power)) : std::to_string(fixed));
  }
  return join(extents, " x ") + " work-items";
}

}  // namespace

std::vector<std::string> guesses_of(const Sketch& sketch) {
  std::vector<std::string> guesses;
  if (!sketch.is_tried) guesses.emplace_back("the range and the length of each buffer");
  if (sketch.is_tried && !sketch.problems.empty())
    guesses.emplace_back("that the problems named at the top of the job file do no harm");
  std::vector<std::string> sizes;
  bool is_tied = false;
  for (const SketchNumber& number : sketch.numbers) {
    const std::string setting = number.name + " = " + number.value;
    if (number.is_guess || !sketch.is_tried) {
      guesses.push_back(setting);
    } else if (is_size(number.role)) {
      sizes.push_back(setting);
    }
  }
  // The code says which integers are sizes, but not how they compare with each other, with the
  // range, or with the sides of an image.
  for (const SketchLaunch& launch : sketch.launches) {
    if (!sketch.is_tried || !is_range_guessed(sketch, launch)) continue;
    sizes.push_back(launch.kernel.signature.kernel + " has " + describe_range(launch));
    is_tied = true;
  }
  for (const SketchArray& array : sketch.arrays) {
    if (array.parameter.kind != ParameterKind::image) continue;
    const std::vector<std::string> sides(image_dimensions(array.parameter), "n");
    sizes.push_back(fmt::format("{} has {} pixels", array.name, join(sides, " x ")));
  }
  if (sizes.size() > 1 || is_tied) guesses.push_back(join(sizes, " and "));
  if (!sketch.undefined_switches.empty())
    guesses.push_back("the host does not define " + join(sketch.undefined_switches, " or "));
  for (const SketchArray& array : sketch.arrays) {
    if (array.parameter.kind == ParameterKind::image) {
      guesses.push_back(fmt::format("the format of {} is {}", array.name, pixel_settings(array)));
    } else if (array.use.steers && !array.is_all_written &&
               array.parameter.kind == ParameterKind::buffer) {
      guesses.push_back(
          fmt::format("the data of {}, which decides branches or addresses", array.name));
    }
  }
  for (const SketchLaunch& launch : sketch.launches) {
    const Signature& signature = launch.kernel.signature;
    if (has_chosen_group(launch))
      guesses.push_back(fmt::format("{} runs in work-groups of {}", signature.kernel,
                                    format_range(launch.group)));
    if (launch.offset > 0)
      guesses.push_back(fmt::format("the ids of {} start at {}", signature.kernel, launch.offset));
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.kind == ParameterKind::sampler)
        guesses.push_back(parameter.name + " takes the nearest pixel, and stops at the edge");
    }
  }
  constexpr std::size_t most_guesses = 100;
  if (guesses.size() > most_guesses) {
    guesses.resize(most_guesses);
    guesses.emplace_back("the other values");
  }
  return guesses;
}

}  // namespace clcompare
