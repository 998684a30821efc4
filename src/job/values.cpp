#include "job/values.hpp"

#include <array>
#include <cmath>

#include "job/limits.hpp"
#include "job/located_error.hpp"

namespace clcompare {
namespace {

ElementType resolve(const TypeName& type, Precision precision) {
  const auto real = precision == Precision::f64 ? Scalar::f64 : Scalar::f32;
  return {type.scalar.value_or(real), type.lanes};
}

long double value_of(const Number& number, const Names& names) {
  if (const auto* expression = std::get_if<Expression>(&number)) {
    return static_cast<long double>(evaluate(*expression, names));
  }
  return std::get<long double>(number);
}

long double rounded_to(Scalar floating, long double value) {
  std::array<std::byte, sizeof(double)> bytes{};
  store_scalar(floating, value, bytes.data());
  return load_scalar(floating, bytes.data());
}

std::string in_words(long double value) {
  const bool is_integer = value == std::floor(value) && std::abs(value) <= 0x1p64L;
  return is_integer ? fmt::format("{:.0f}", value) : fmt::format("{}", static_cast<double>(value));
}

void require_fit(long double value, Scalar scalar, const std::string& where,
                 std::string_view what) {
  if (is_floating(scalar)) {
    if (!std::isfinite(value) || std::isfinite(rounded_to(scalar, value))) return;
    fail_at(where, "{} is {}, which overflows {}", what, in_words(value), name_of(scalar));
  }
  const int value_bits = 8 * static_cast<int>(size_bytes(scalar)) - (is_signed(scalar) ? 1 : 0);
  const long double end = std::ldexp(1.0L, value_bits);
  const long double lowest = is_signed(scalar) ? -end : 0;
  if (value != std::floor(value)) {
    fail_at(where, "{} is {}, and {} needs a whole number", what, in_words(value), name_of(scalar));
  }
  if (value < lowest || value >= end) {
    fail_at(where, "{} is {}, which overflows {} ({} to {})", what, in_words(value),
            name_of(scalar), in_words(lowest), in_words(end - 1));
  }
}

void check_bounds(const Fill& fill, Scalar scalar, const std::string& where) {
  if (!std::isfinite(static_cast<double>(fill.second - fill.first))) {
    fail_at(where, "the range must have a finite width");
  }
  const bool floating = is_floating(scalar);
  if (floating ? rounded_to(scalar, fill.first) >= rounded_to(scalar, fill.second)
               : fill.first >= fill.second) {
    fail_at(where, "the range [{}, {}) holds no {}: its upper end is exclusive",
            in_words(fill.first), in_words(fill.second), name_of(scalar));
  }
  require_fit(fill.first, scalar, where, "the lowest value");
  require_fit(floating ? fill.second : fill.second - 1, scalar, where, "the highest value");
}

void check_fill(const Fill& fill, const Buffer& buffer, const std::string& where) {
  const auto scalar = buffer.type.scalar;
  const auto count = buffer.count * buffer.type.lanes;
  switch (fill.kind) {
    case FillKind::constant:
      return require_fit(fill.first, scalar, where, "the constant");
    case FillKind::ramp:
      if (!is_floating(scalar) && fill.second != std::floor(fill.second)) {
        fail_at(where, "a ramp of {} needs a whole step", name_of(scalar));
      }
      require_fit(fill.first, scalar, where, "the ramp's start");
      return require_fit(fill.first + fill.second * (count - 1), scalar, where, "the ramp's end");
    case FillKind::random:
      return check_bounds(fill, scalar, where);
    case FillKind::sorted_distinct:
      if (is_floating(scalar)) fail_at(where, "sorted_distinct needs an integer type");
      check_bounds(fill, scalar, where);
      if (fill.second - fill.first >= count) return;
      fail_at(where, "the range holds fewer than {} distinct values", count);
    case FillKind::unit_vector:
      if (!is_floating(scalar)) fail_at(where, "unit_vector needs a floating-point type");
      return;
    case FillKind::file:
      return;
  }
}

Fill make_fill(const FillDefinition& definition, const Buffer& buffer, const Names& names) {
  Fill fill{definition.kind, value_of(definition.first, names), value_of(definition.second, names),
            definition.file};
  check_fill(fill, buffer, definition.where);
  for (std::size_t i = 0; i < definition.of_fields.size(); ++i) {
    const Field& field = buffer.struct_type->fields[i];
    FillDefinition of_field = definition.of_fields[i];
    of_field.where += ": the field " + field.name;
    fill.of_fields.push_back(make_fill(of_field, buffer_of_field(buffer, field), names));
  }
  return fill;
}

ScalarArgument scalar_argument(const ArgumentDefinition& definition, const Values& values) {
  const auto& record = definition.type.struct_type;
  const auto type = resolve(definition.type, values.precision);
  ScalarArgument argument{record ? std::nullopt : std::optional(type),
                          std::vector<std::byte>(record ? record->size_bytes : size_bytes(type)),
                          record};
  const std::vector<Field> alone{{.type = type}};
  const auto& fields = record ? record->fields : alone;
  const bool is_one_for_each_field = definition.values.size() == fields.size();
  auto given = definition.values.begin();
  for (const Field& field : fields) {
    const auto [scalar, lanes] = field.type;
    for (std::int64_t i = 0; i < length_of(field) * lanes; ++i) {
      const auto value = value_of(is_one_for_each_field ? *given : *given++, values.names);
      require_fit(value, scalar, definition.where,
                  record ? record->name + "." + field.name : definition.text);
      const auto place = i / lanes * stored_lanes(field.type) + i % lanes;
      store_scalar(scalar, value, &argument.bytes[field.offset_bytes + place * size_bytes(scalar)]);
    }
    if (is_one_for_each_field) ++given;
  }
  return argument;
}

}  // namespace

Buffer Values::buffer(const BufferDefinition& definition) const {
  auto result = definition.fixed;
  result.type = resolve(definition.type, precision);
  if (definition.type.struct_type) result.struct_type = *definition.type.struct_type;
  for (const auto& extent : definition.image_size)
    result.image->size.push_back(at_least(1, extent, "an image's size"));
  result.count = at_least(1, definition.count, "a buffer's count");
  if (result.count > limits::buffer_bytes / static_cast<std::int64_t>(element_bytes(result))) {
    fail_at(definition.count.where, "{} elements put \"{}\" beyond any memory: the limit is {}",
            result.count, result.name, format_bytes(limits::buffer_bytes));
  }
  if (definition.fill) result.fill = make_fill(*definition.fill, result, names);
  return result;
}

std::vector<Argument> Values::arguments(const std::vector<ArgumentDefinition>& definitions,
                                        const std::vector<std::size_t>& storage) const {
  std::vector<Argument> result;
  result.reserve(definitions.size());
  for (const auto& definition : definitions) {
    if (definition.kind == ArgumentDefinition::Kind::buffer) {
      result.emplace_back(BufferArgument{storage[definition.buffer]});
    } else if (definition.kind == ArgumentDefinition::Kind::local) {
      const auto& bytes = std::get<Expression>(definition.values.front());
      result.emplace_back(LocalArgument{at_least(1, bytes, "a local argument's size")});
    } else if (definition.kind == ArgumentDefinition::Kind::fixed) {
      result.push_back(definition.fixed);
    } else {
      result.emplace_back(scalar_argument(definition, *this));
    }
  }
  return result;
}

Until Values::until(const UntilDefinition& definition, const Buffer& buffer) const {
  const Scalar scalar = buffer.type.scalar;
  long double value = value_of(definition.value, names);
  require_fit(value, scalar, definition.where, "the value of until");
  if (is_floating(scalar)) value = rounded_to(scalar, value);
  return {definition.buffer, definition.is_below, value};
}

std::int64_t Values::at_least(std::int64_t least, const Expression& expression,
                              std::string_view what) const {
  const auto value = evaluate(expression, names);
  if (value >= least) return value;
  fail_at(expression.where, "{} must be {} or more, and \"{}\" is {}{}", what, least,
          printable(expression.text), value,
          names_in(expression).empty() ? "" : fmt::format(" at n = {}", names.at("n")));
}

}  // namespace clcompare
