#include "clcompare/measure/expected.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/job/data.hpp"
#include "measure/element_name.hpp"
#include "measure/typical_magnitude.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;

constexpr std::size_t most_probes = 1001;

/// Room for about a hundred roundings in float, and more in double, where it costs nothing.
double default_rtol(Scalar scalar) {
  if (scalar == Scalar::f16) return 4e-3;
  return scalar == Scalar::f32 ? 1e-5 : 1e-11;
}

bool is_close(long double got, long double expected, double rtol, double atol) {
  if (std::isnan(expected)) return std::isnan(got);
  if (std::isinf(expected)) return got == expected;
  return std::abs(got - expected) <= atol + rtol * std::abs(expected);
}

std::string show(Scalar scalar, long double value) {
  if (!is_floating(scalar)) return fmt::format("{:.0f}", value);
  if (scalar == Scalar::f64) return fmt::format("{}", static_cast<double>(value));
  return fmt::format("{}", static_cast<float>(value));
}

std::optional<Scalar> first_floating_output(const Instance& instance) {
  for (const Buffer& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    if (is_floating(buffer.type.scalar)) return buffer.type.scalar;
    for (const Field& field : buffer.struct_type.value_or(StructType()).fields) {
      if (is_floating(field.type.scalar)) return field.type.scalar;
    }
  }
  return std::nullopt;
}

/// OpenCL lets a device round a float to either of the two nearest steps of a normalized pixel. An
/// atol between 0 and 1 is meant for the job's floats, and does not take that away.
bool is_one_step_off_allowed(const Buffer& buffer, const Tolerance& tolerance) {
  const auto& atol = tolerance.atol;
  return is_read_back(buffer) && buffer.image && is_normalized(buffer.image->format) &&
         (!atol || (*atol > 0 && *atol < 1));
}

std::string describe_tolerance(const Instance& instance) {
  const auto& [rtol, atol] = instance.tolerance;
  const auto floating = first_floating_output(instance);
  std::vector<std::string> parts;
  if (floating) {
    parts.push_back(
        rtol ? fmt::format("rtol {}, from [check]", *rtol)
             : fmt::format("rtol {}, for rounding in another order", default_rtol(*floating)));
  }
  if (atol) {
    parts.push_back(fmt::format("atol {}, from [check]", *atol));
  } else if (floating) {
    parts.emplace_back(
        "atol of rtol times the median magnitude less any huge markers, for results that cancel");
  }
  if (std::ranges::any_of(instance.buffers, [&](const Buffer& buffer) {
        return is_one_step_off_allowed(buffer, instance.tolerance);
      })) {
    parts.emplace_back("one step of a normalized pixel, which a device may round either way");
  }
  return parts.empty() ? "exact, as the outputs are integers" : join(parts, "; ");
}

fs::path saved_path(const fs::path& folder, const Buffer& buffer) {
  return folder / (buffer.name + ".npy");
}

std::vector<std::byte> load(const fs::path& path, const Buffer& buffer) {
  std::vector<std::byte> contents(size_bytes(buffer));
  read_data_file(path, buffer, contents);
  return contents;
}

/// Compares a buffer of numbers. `name_element` gives such names as "bodies[3].mass".
BufferDifference numbers_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                    const Tolerance& tolerance,
                                    const std::function<std::string(std::int64_t)>& name_element) {
  const Scalar scalar = buffer.type.scalar;
  const bool floating = is_floating(scalar);
  const double rtol = floating ? tolerance.rtol.value_or(default_rtol(scalar)) : 0;
  const auto typical = rtol > 0 ? typical_magnitude(scalar, expected) : TypicalMagnitude{};
  // A marker widens the bound of no value that is smaller than itself.
  const auto atol_at = [&](long double right) {
    const double size = std::abs(static_cast<double>(right));
    return tolerance.atol.value_or(rtol * std::clamp(size, typical.of_results, typical.of_all));
  };
  const auto width = size_bytes(scalar);
  const int lanes = stored_lanes(buffer.type);
  const auto value = [&](Bytes values, std::int64_t i) {
    return load_scalar(scalar, &values[i * width]);
  };

  const std::int64_t count = buffer.count * lanes;
  std::int64_t first_wrong = count;
  std::int64_t wrong = 0;
  std::int64_t wrong_at_nan = 0;
  double largest = 0;
#pragma omp parallel for reduction(min : first_wrong) reduction(+ : wrong, wrong_at_nan) reduction(max : largest) if (count > 10000)
  for (std::int64_t i = 0; i < count; ++i) {
    if (buffer.type.lanes == 3 && i % 4 == 3) continue;  // padding
    const auto ours = value(got, i);
    const auto right = value(expected, i);
    const auto gap = static_cast<double>(std::abs(ours - right));
    if (std::isfinite(gap)) largest = std::max(largest, gap);
    if (is_close(ours, right, rtol, atol_at(right))) continue;
    first_wrong = std::min(first_wrong, i);
    ++wrong;
    wrong_at_nan += std::isnan(right) ? 1 : 0;
    if (!std::isfinite(gap)) largest = HUGE_VAL;
  }
  if (wrong == 0) return {.largest = largest};

  const auto ours = value(got, first_wrong);
  const auto right = value(expected, first_wrong);
  const bool may_be_rounding = floating && is_close(ours, right, 0.01, 100 * atol_at(right));
  return {.mismatch = fmt::format(
              "buffer \"{}\" differs in {} of {} values: {}{} is {}, not {}{}", buffer.name, wrong,
              buffer.count * buffer.type.lanes, name_element(first_wrong / lanes),
              lanes == 1 ? "" : fmt::format(".s{:x}", first_wrong % lanes), show(scalar, ours),
              show(scalar, right),
              may_be_rounding
                  ? fmt::format(" (if that is only rounding, raise [check] rtol from {})", rtol)
                  : ""),
          .largest = largest,
          .only_where_nan_is_expected = wrong_at_nan == wrong};
}

BufferDifference structs_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                    const Tolerance& tolerance) {
  const StructType& type = *buffer.struct_type;
  BufferDifference whole{.only_where_nan_is_expected = true};
  for (const Field& field : type.fields) {
    const std::int64_t length = length_of(field);
    const auto part = numbers_difference(
        buffer_of_field(buffer, field), gather_field(type, field, got),
        gather_field(type, field, expected), tolerance, [&](std::int64_t index) {
          return fmt::format("{}[{}].{}{}", buffer.name, index / length, field.name,
                             subscripts_of(index % length, field.extents));
        });
    whole.largest = std::max(whole.largest, part.largest);
    if (!whole.mismatch) whole.mismatch = part.mismatch;
    if (part.mismatch) whole.only_where_nan_is_expected &= part.only_where_nan_is_expected;
  }
  return whole;
}

bool holds_mostly_nan(Scalar scalar, Bytes values) {
  if (!is_floating(scalar)) return false;
  const std::size_t count = values.size() / size_bytes(scalar);
  std::int64_t lead = 0;
  for (std::size_t i = 0; i < count; i += (count / most_probes) | 1)
    lead += std::isnan(load_scalar(scalar, &values[i * size_bytes(scalar)])) ? 1 : -1;
  return lead > 0;
}

}  // namespace

BufferDifference buffer_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                   const Tolerance& tolerance) {
  if (got.empty() || std::memcmp(got.data(), expected.data(), got.size()) == 0) return {};
  if (buffer.struct_type) return structs_difference(buffer, got, expected, tolerance);
  return numbers_difference(
      buffer, got, expected,
      is_one_step_off_allowed(buffer, tolerance) ? Tolerance{.atol = 1} : tolerance,
      [&](std::int64_t index) { return name_of_element(buffer, index); });
}

Mismatch compare_buffer(const Buffer& buffer, Bytes got, Bytes expected,
                        const Tolerance& tolerance) {
  return buffer_difference(buffer, got, expected, tolerance).mismatch;
}

std::string describe_changed_input(const Buffer& buffer) {
  return fmt::format(
      "changed buffer \"{}\", whose access is \"in\", so later runs would start from other data: "
      "make it \"inout\" if that is meant",
      buffer.name);
}

bool expects_every_output(const Instance& instance) {
  const auto lacks_file = [](const Buffer& buffer) {
    return is_read_back(buffer) && !buffer.expect;
  };
  return std::ranges::any_of(instance.buffers, is_read_back) &&
         std::ranges::none_of(instance.buffers, lacks_file);
}

Reference reference_from_files(const Instance& instance, const std::optional<fs::path>& folder,
                               const std::string& origin) {
  struct Expected {
    Buffer buffer;
    std::vector<std::byte> contents;
  };
  auto all = std::make_shared<std::vector<Expected>>();
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer) || (!buffer.expect && !folder)) continue;
    all->push_back(
        {buffer, load(buffer.expect ? *buffer.expect : saved_path(*folder, buffer), buffer)});
  }
  const auto judge = [all, origin,
                      tolerance = instance.tolerance](const Arrays& outputs) -> Mismatch {
    for (const auto& [buffer, contents] : *all) {
      const auto got = outputs.get<const std::byte>(buffer.name);
      if (auto mismatch = compare_buffer(buffer, got, contents, tolerance))
        return fmt::format("against {}, {}", buffer.expect ? "the expect file" : origin, *mismatch);
    }
    return std::nullopt;
  };
  return {.judge = judge, .tolerance = describe_tolerance(instance)};
}

void save_outputs(const Instance& instance, const Arrays& outputs, const fs::path& folder) {
  create_folders(folder);
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    write_npy(saved_path(folder, buffer), buffer, outputs.get<const std::byte>(buffer.name));
  }
}

bool is_mostly_nan(const Instance& instance, const fs::path& folder) {
  return std::ranges::any_of(instance.buffers, [&](const Buffer& buffer) {
    if (!is_read_back(buffer) || (!is_floating(buffer.type.scalar) && !buffer.struct_type))
      return false;
    const auto values = load(saved_path(folder, buffer), buffer);
    if (!buffer.struct_type) return holds_mostly_nan(buffer.type.scalar, values);
    return std::ranges::any_of(buffer.struct_type->fields, [&](const Field& field) {
      return holds_mostly_nan(field.type.scalar, gather_field(*buffer.struct_type, field, values));
    });
  });
}

Mismatch compare_saved_outputs(const Instance& instance, const fs::path& got,
                               const fs::path& expected) {
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    auto mismatch = compare_buffer(buffer, load(saved_path(got, buffer), buffer),
                                   load(saved_path(expected, buffer), buffer), instance.tolerance);
    if (mismatch) return mismatch;
  }
  return std::nullopt;
}

Mismatch blame_nan(const Instance& instance, const fs::path& suspect, const fs::path& other) {
  Mismatch blame;
  for (const auto& buffer : instance.buffers) {
    if (!is_read_back(buffer)) continue;
    const auto suspects = load(saved_path(suspect, buffer), buffer);
    const auto others = load(saved_path(other, buffer), buffer);
    const auto difference = buffer_difference(buffer, others, suspects, instance.tolerance);
    if (!difference.mismatch) continue;
    if (!difference.only_where_nan_is_expected) return std::nullopt;
    if (!blame) blame = compare_buffer(buffer, suspects, others, instance.tolerance);
  }
  return blame;
}

}  // namespace clcompare
