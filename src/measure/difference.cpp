#include "clcompare/measure/difference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "measure/element_name.hpp"
#include "measure/float_check.hpp"

namespace clcompare {
namespace {

using Bytes = std::span<const std::byte>;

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

long double number_at(Scalar scalar, Bytes numbers, std::int64_t place) {
  return load_scalar(scalar, &numbers[place * size_bytes(scalar)]);
}

/// For integers, and for a job that gives its own atol.
WrongNumbers find_beyond_bound(const Buffer& buffer, Bytes got, Bytes expected, double rtol,
                               double atol) {
  const std::int64_t count = buffer.count * stored_lanes(buffer.type);
  std::int64_t first = INT64_MAX;
  std::int64_t wrong = 0;
  std::int64_t wrong_at_nan = 0;
  double largest = 0;
#pragma omp parallel for reduction(min : first) reduction(+ : wrong, wrong_at_nan) reduction(max : largest) if (count > 10000)
  for (std::int64_t i = 0; i < count; ++i) {
    if (buffer.type.lanes == 3 && i % 4 == 3) continue;  // padding
    const auto ours = number_at(buffer.type.scalar, got, i);
    const auto right = number_at(buffer.type.scalar, expected, i);
    const auto gap = static_cast<double>(std::abs(ours - right));
    if (std::isfinite(gap)) largest = std::max(largest, gap);
    if (is_close(ours, right, rtol, atol)) continue;
    first = std::min(first, i);
    ++wrong;
    wrong_at_nan += std::isnan(right) ? 1 : 0;
    if (!std::isfinite(gap)) largest = HUGE_VAL;
  }
  return {wrong, wrong_at_nan, first, largest, atol};
}

/// What to set if the first wrong number is only rounding after all.
std::string hint_for(long double got, long double expected, double rtol, double atol) {
  if (got == 0 || got == -expected) return "";  // A lost value or sign is no rounding.
  if (is_close(got, expected, rtol, 0)) {
    return fmt::format(
        " (that is much beside the kernel's own change, or for a whole number; if it is only "
        "rounding, set [check] rtol = {}, which turns those rules off)",
        rtol);
  }
  if (is_close(got, expected, 0.01, 0))
    return fmt::format(" (if that is only rounding, raise [check] rtol from {})", rtol);
  return is_close(got, expected, 0, 100 * atol) ? " (if that is only rounding, set [check] atol)"
                                                : "";
}

/// Compares a buffer of numbers. `name_element` gives such names as "bodies[3].mass".
BufferDifference numbers_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                    const Tolerance& tolerance, const History& history,
                                    const std::function<std::string(std::int64_t)>& name_element) {
  const Scalar scalar = buffer.type.scalar;
  const bool floating = is_floating(scalar);
  const double rtol = floating ? tolerance.rtol.value_or(default_rtol(scalar)) : 0;
  const WrongNumbers wrong =
      rtol > 0 && !tolerance.atol
          ? find_wrong_floats(buffer.type, got, expected, tolerance.rtol, history)
          : find_beyond_bound(buffer, got, expected, rtol, tolerance.atol.value_or(0));
  if (wrong.count == 0) return {.largest = wrong.largest_gap};

  const int lanes = stored_lanes(buffer.type);
  const auto ours = number_at(scalar, got, wrong.first);
  const auto right = number_at(scalar, expected, wrong.first);
  return {.mismatch = fmt::format(
              "buffer \"{}\" differs in {} of {} values: {}{} is {}, not {}{}", buffer.name,
              wrong.count, buffer.count * buffer.type.lanes, name_element(wrong.first / lanes),
              lanes == 1 ? "" : fmt::format(".s{:x}", wrong.first % lanes), show(scalar, ours),
              show(scalar, right), floating ? hint_for(ours, right, rtol, wrong.largest_atol) : ""),
          .largest = wrong.largest_gap,
          .only_where_nan_is_expected = wrong.count_at_nan == wrong.count,
          .wrong_values = wrong.count};
}

BufferDifference structs_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                    const Tolerance& tolerance, const History& history) {
  const StructType& type = *buffer.struct_type;
  BufferDifference whole{.only_where_nan_is_expected = true};
  for (const Field& field : type.fields) {
    const std::int64_t length = length_of(field);
    const auto before = gather_field(type, field, history.before);
    const auto part = numbers_difference(
        buffer_of_field(buffer, field), gather_field(type, field, got),
        gather_field(type, field, expected), tolerance,
        {before, history.is_in_place, history.launches}, [&](std::int64_t index) {
          return fmt::format("{}[{}].{}{}", buffer.name, index / length, field.name,
                             subscripts_of(index % length, field.extents));
        });
    whole.largest = std::max(whole.largest, part.largest);
    whole.wrong_values += part.wrong_values;
    if (!whole.mismatch) whole.mismatch = part.mismatch;
    if (part.mismatch) whole.only_where_nan_is_expected &= part.only_where_nan_is_expected;
  }
  return whole;
}

}  // namespace

BufferDifference buffer_difference(const Buffer& buffer, Bytes got, Bytes expected,
                                   const Tolerance& tolerance, const History& history) {
  if (got.empty() || std::memcmp(got.data(), expected.data(), got.size()) == 0) return {};
  if (buffer.struct_type) return structs_difference(buffer, got, expected, tolerance, history);
  return numbers_difference(
      buffer, got, expected,
      is_one_step_off_allowed(buffer, tolerance) ? Tolerance{.atol = 1} : tolerance, history,
      [&](std::int64_t index) { return name_of_element(buffer, index); });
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
    parts.emplace_back("atol of up to rtol times each lane's median magnitude, where terms cancel");
  }
  if (floating && !rtol && !atol &&
      std::ranges::count(instance.buffers, Access::inout, &Buffer::access) > 0)
    parts.emplace_back("at most a tenth of the change to a value that is updated in place");
  if (std::ranges::any_of(instance.buffers, [&](const Buffer& buffer) {
        return is_one_step_off_allowed(buffer, instance.tolerance);
      })) {
    parts.emplace_back("one step of a normalized pixel, which a device may round either way");
  }
  return parts.empty() ? "exact, as the outputs are integers" : join(parts, "; ");
}

}  // namespace clcompare
