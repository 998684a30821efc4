// The first sketch, from what the code says alone.

#include "draft/sketch.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "clcompare/job/toml_text.hpp"

namespace clcompare {
namespace {

const IntegerUse* integer_at(const ParameterUse& use, std::int64_t first, std::int64_t bytes) {
  const IntegerUse* found = nullptr;
  for (const IntegerUse& integer : use.integers) {
    const bool is_within = integer.offset_bytes >= first && integer.offset_bytes < first + bytes;
    if (is_within && (found == nullptr || !integer.is_uniform)) found = &integer;
  }
  return found;
}

SketchNumber number_for(const std::string& name, Scalar scalar, const IntegerUse* use) {
  SketchNumber number{name, scalar, "1"};  // add_number gives a float its value.
  if (is_floating(scalar) || use == nullptr || size_bytes(scalar) == 1) return number;
  number.role = use->role;
  if (is_size(use->role) || use->role == IntegerRole::row_step) {
    number.value = expression_of(power_of_n(use->power, static_cast<double>(use->factor)));
    number.is_guess = false;
  } else if (use->role == IntegerRole::array_length) {
    number.value = std::to_string(use->factor);
  } else if (use->role == IntegerRole::offset) {
    number.value = "0";
    number.is_guess = false;
  } else if (use->role == IntegerRole::loop_count) {
    number.value = "100";
  } else if (use->role == IntegerRole::window) {
    number.value = "3";
  } else if (use->role == IntegerRole::divisor) {
    number.value = "16";
  }
  return number;
}

/// Kernels share a number where they give it the same name and type.
std::size_t add_number(Sketch& sketch, SketchNumber number) {
  const auto same = std::ranges::find_if(sketch.numbers, [&](const SketchNumber& other) {
    return other.name == number.name && other.scalar == number.scalar;
  });
  if (same == sketch.numbers.end()) {
    // They rise, so that a kernel finds its `low` below its `high`, and their difference not 0.
    if (is_floating(number.scalar)) {
      const auto earlier =
          std::ranges::count_if(sketch.numbers, is_floating, &SketchNumber::scalar);
      number.value = fmt::format("{:.1f}", 0.5 + 0.1 * static_cast<double>(earlier));
    }
    sketch.numbers.push_back(std::move(number));
    return sketch.numbers.size() - 1;
  }
  if ((same->role == IntegerRole::unknown && !is_floating(same->scalar)) || is_size(number.role))
    *same = number;
  return same - sketch.numbers.begin();
}

std::vector<Field> fields_of(const Parameter& parameter, const std::optional<StructType>& layout) {
  if (layout) return layout->fields;
  return {{.type = parse_element_type(parameter.type.value_or("uchar")).value()}};
}

SketchFill fill_for(Sketch& sketch, const SketchArray& array, const Field& field) {
  const Scalar scalar = field.type.scalar;
  const ParameterUse& use = array.use;
  SketchFill fill{scalar, "{ constant = 0 }"};
  const bool is_plain_bytes = !array.parameter.type && !array.layout;
  fill.is_adjustable = use.is_atomic && use.steers;  // Work-items may wait for it to change.
  if (!use.is_read || use.is_atomic || is_plain_bytes) return fill;
  if (is_floating(scalar)) return {scalar, "{ random = [0.1, 1] }", std::nullopt, use.steers};

  const auto field_bytes = length_of(field) * static_cast<std::int64_t>(size_bytes(field.type));
  const IntegerUse* integer = integer_at(use, field.offset_bytes, field_bytes);
  if (integer == nullptr) return {scalar, "{ random = [1, 100] }", std::nullopt, use.steers};
  fill.is_adjustable = !integer->is_uniform;
  const bool is_wide = size_bytes(scalar) >= sizeof(int);
  if (integer->is_uniform) {
    const std::string name = array.name + (field.name.empty() ? "" : "." + field.name);
    fill.number = add_number(sketch, number_for(name, scalar, integer));
  } else if (integer->role == IntegerRole::unknown) {
    fill.text = "{ random = [1, 5] }";
  } else if (!is_wide) {
    fill.text = is_signed(scalar) ? "{ random = [0, 128] }" : "{ random = [0, 256] }";
  } else if (integer->role == IntegerRole::index) {
    fill.text = R"({ random = [0, "n"] })";
  } else {
    fill.text =
        integer->role == IntegerRole::loop_start ? "{ ramp = [0, 4] }" : "{ ramp = [0, 1] }";
  }
  return fill;
}

bool are_one_buffer(const Parameter& a, const Parameter& b) {
  return a.name == b.name && a.kind == b.kind && a.kind != ParameterKind::local &&
         a.type.value_or(a.declared_type) == b.type.value_or(b.declared_type);
}

/// Kernels share a buffer where they give it the same name and type.
std::size_t add_array(Sketch& sketch, const KernelReading& kernel, std::size_t index) {
  const Parameter& parameter = kernel.signature.parameters[index];
  const ParameterUse& use = kernel.uses[index];
  const bool is_local = parameter.kind == ParameterKind::local;
  const std::string name = is_local ? "local " + parameter.name : parameter.name;
  const auto same = std::ranges::find_if(sketch.arrays, [&](const SketchArray& other) {
    return are_one_buffer(other.parameter, parameter) ||
           (is_local && other.name == name && other.parameter.size_bytes == parameter.size_bytes);
  });
  if (same == sketch.arrays.end()) {
    const bool is_taken =
        !is_local && std::ranges::count(sketch.arrays, name, &SketchArray::name) > 0;
    sketch.arrays.push_back({is_taken ? kernel.signature.kernel + "-" + name : name, parameter, use,
                             layout_of(use.structs)});
    return sketch.arrays.size() - 1;
  }
  for (const auto flag : {&ParameterUse::is_read, &ParameterUse::is_written,
                          &ParameterUse::is_constant, &ParameterUse::steers})
    same->use.*flag |= use.*flag;
  same->use.power = std::max(same->use.power, use.power);
  std::ranges::copy(use.integers, std::back_inserter(same->use.integers));
  return same - sketch.arrays.begin();
}

SketchArgument value_argument(Sketch& sketch, const Parameter& parameter, const ParameterUse& use) {
  const auto layout = layout_of(use.structs);
  if (!parameter.type && !layout) {
    sketch.problems.push_back(
        fmt::format("The {} of `{}` is passed as zeros, since its fields are not known or not laid "
                    "out as usual.",
                    parameter.declared_type, parameter.name));
    return {.type = "bytes(" + std::string(2 * parameter.size_bytes, '0') + ")"};
  }
  SketchArgument argument{.type = layout ? layout->name : *parameter.type};
  for (const Field& field : fields_of(parameter, layout)) {
    const auto [scalar, lanes] = field.type;
    const auto each_bytes = static_cast<std::int64_t>(size_bytes(scalar));
    const std::string name = parameter.name + (layout ? "." + field.name : "");
    const bool has_parts = lanes > 1 && field.extents.empty() && !is_floating(scalar);
    for (std::int64_t i = 0; i < length_of(field) * lanes; ++i) {
      argument.numbers.push_back(add_number(
          sketch, number_for(has_parts ? fmt::format("{}.s{:x}", name, i) : name, scalar,
                             integer_at(use, field.offset_bytes + (has_parts ? i : 0) * each_bytes,
                                        each_bytes))));
    }
  }
  return argument;
}

std::vector<std::int64_t> first_group(const KernelReading& kernel) {
  const std::size_t dimensions = kernel.range_powers.size();
  std::vector<std::int64_t> group = kernel.signature.required_local;
  while (group.size() > std::max<std::size_t>(dimensions, 1) && group.back() == 1) group.pop_back();
  if (!group.empty() || !kernel.uses_groups || dimensions == 0) return group;
  for (const std::int64_t hint : kernel.group_hint)
    group.push_back(hint > 0 ? hint : std::array{256, 16, 4}.at(dimensions - 1));
  // A group that covers a larger tile takes several elements for each work-item.
  while (items_in(group) > 256) {
    std::int64_t& longest = *std::ranges::max_element(group);
    longest /= longest % 2 == 0 ? 2 : longest;
  }
  return group;
}

void add_launch(Sketch& sketch, const KernelReading& kernel) {
  SketchLaunch launch{.kernel = kernel, .group = first_group(kernel)};
  auto& powers = launch.kernel.range_powers;
  powers.resize(std::max({powers.size(), launch.group.size(), std::size_t{1}}), 0);
  for (std::size_t i = 0; i < kernel.uses.size(); ++i) {
    const Parameter& parameter = kernel.signature.parameters[i];
    if (parameter.kind == ParameterKind::sampler) {
      launch.arguments.push_back({.type = "sampler(clamp_to_edge, nearest)"});
    } else if (parameter.kind == ParameterKind::scalar) {
      launch.arguments.push_back(value_argument(sketch, parameter, kernel.uses[i]));
    } else {
      launch.arguments.push_back({add_array(sketch, kernel, i)});
    }
  }
  sketch.launches.push_back(std::move(launch));
}

/// Alternatives for one task both write their output, or both change it in place.
bool feeds(const KernelReading& earlier, const KernelReading& later) {
  for (std::size_t i = 0; i < earlier.uses.size(); ++i) {
    for (std::size_t k = 0; k < later.uses.size(); ++k) {
      const ParameterUse& out = earlier.uses[i];
      const ParameterUse& in = later.uses[k];
      const Parameter& parameter = earlier.signature.parameters[i];
      if (parameter.kind != ParameterKind::scalar && out.is_written && in.is_read &&
          !in.is_written && are_one_buffer(parameter, later.signature.parameters[k]))
        return true;
    }
  }
  return false;
}

}  // namespace

KernelReading reading_of_signature(const Signature& signature) {
  KernelReading reading{.signature = signature, .range_powers = {1}, .group_hint = {0}};
  for (const Parameter& parameter : signature.parameters) {
    ParameterUse& use = reading.uses.emplace_back(
        ParameterUse{.is_read = true, .is_written = !parameter.is_const, .power = 1});
    if (parameter.kind == ParameterKind::scalar) use.integers = {{.role = IntegerRole::size}};
    reading.uses_groups |= parameter.kind == ParameterKind::local;
    if (image_dimensions(parameter) > 1) {
      reading.range_powers.assign(image_dimensions(parameter), 1);
      reading.group_hint.resize(reading.range_powers.size());
    }
  }
  return reading;
}

std::optional<std::string> why_not_launchable(const Signature& signature) {
  for (const Parameter& parameter : signature.parameters) {
    if ((parameter.kind == ParameterKind::image && image_dimensions(parameter) == 0) ||
        (parameter.kind == ParameterKind::scalar && parameter.size_bytes == 0)) {
      return fmt::format("{} takes \"{} {}\", which a job cannot pass", signature.kernel,
                         parameter.declared_type, parameter.name);
    }
  }
  return std::nullopt;
}

std::vector<KernelReading> first_chain(const std::vector<KernelReading>& kernels) {
  constexpr std::size_t longest_chain = 16;
  std::vector<KernelReading> chain;
  for (const KernelReading& next : kernels) {
    const auto feeds_next = [&](const KernelReading& earlier) { return feeds(earlier, next); };
    if (chain.size() == longest_chain) break;
    if (!chain.empty() && std::ranges::none_of(chain, feeds_next)) break;
    chain.push_back(next);
  }
  return chain;
}

Sketch first_sketch(const std::vector<KernelReading>& kernels) {
  Sketch sketch;
  for (const KernelReading& kernel : kernels) add_launch(sketch, kernel);
  for (SketchArray& array : sketch.arrays) {
    if (array.parameter.kind != ParameterKind::buffer) continue;
    for (const Field& field : fields_of(array.parameter, array.layout))
      array.fills.push_back(fill_for(sketch, array, field));
  }
  return sketch;
}

std::int64_t smallest_size(const Sketch& sketch) {
  std::int64_t step = 1;
  std::int64_t least = 64;
  for (const SketchLaunch& launch : sketch.launches) {
    const auto& powers = launch.kernel.range_powers;
    for (const std::int64_t side : launch.group) step = std::lcm(step, side);
    const int power = std::reduce(powers.begin(), powers.end());
    least = std::min<std::int64_t>(least, power <= 1 ? 64 : (power == 2 ? 16 : 8));
  }
  return (least + step - 1) / step * step;
}

}  // namespace clcompare
