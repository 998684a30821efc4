#include "clcompare/job/structs.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "job/expression.hpp"
#include "job/limits.hpp"

namespace clcompare {
namespace {

struct Declaration {
  std::string type;
  std::string name;
  std::vector<std::int64_t> extents;
};

std::int64_t product_of(const std::vector<std::int64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::int64_t aligned(std::int64_t offset_bytes, std::int64_t alignment_bytes) {
  return (offset_bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
}

InputError struct_too_large() {
  return InputError(fmt::format("the struct is beyond the limit of {} and {} fields",
                                format_bytes(limits::struct_bytes), limits::struct_fields));
}

/// C's own spellings are welcome, so that a field can be pasted from the kernel.
std::string type_from_words(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "struct") return words[1];
  if (words.size() == 2 && words[0] == "unsigned") return "u" + words[1];
  if (words.size() == 2 && words[0] == "signed") return words[1];
  if (words.size() == 1 && words[0] == "unsigned") return "uint";
  return join(words, " ");
}

Declaration parse_declaration(std::string_view whole) {
  const auto malformed = [&] {
    return InputError(
        fmt::format("the field \"{}\" must be one type and one name, as in \"float mass\" or "
                    "\"int ids[3]\"",
                    printable(whole)));
  };
  std::string text(trim(whole));
  if (text.ends_with(';')) text.pop_back();
  std::ranges::replace(text, '\t', ' ');
  const auto parts = split(text, '[');
  auto words = split(parts.front(), ' ');
  std::erase(words, "");
  if (words.size() < 2 || !std::ranges::all_of(words, is_identifier)) throw malformed();

  Declaration declaration{.name = words.back()};
  words.pop_back();
  declaration.type = type_from_words(words);
  for (const std::string& part : std::span(parts).subspan(1)) {
    std::int64_t extent = 0;
    const auto read = std::from_chars(part.data(), part.data() + part.size(), extent);
    if (extent < 1 || trim(read.ptr) != "]") throw malformed();
    if (extent > limits::struct_bytes / product_of(declaration.extents)) throw struct_too_large();
    declaration.extents.push_back(extent);
  }
  return declaration;
}

/// Makes room for `count` values at the end, and gives where it starts.
std::int64_t append_room(StructType& type, std::int64_t each_bytes, std::int64_t alignment_bytes,
                         std::int64_t count) {
  const std::int64_t start = aligned(type.size_bytes, alignment_bytes);
  type.alignment_bytes = std::max(type.alignment_bytes, alignment_bytes);
  type.size_bytes = start + count * each_bytes;
  if (type.size_bytes > limits::struct_bytes) throw struct_too_large();
  return start;
}

void append_field(StructType& type, Field field) {
  if (std::ssize(type.fields) == limits::struct_fields) throw struct_too_large();
  if (std::ssize(field.name) > limits::field_name_length) {
    throw InputError(fmt::format("a field's name is beyond the limit of {} characters",
                                 limits::field_name_length));
  }
  type.fields.push_back(std::move(field));
}

void append_nested(StructType& type, const Declaration& declaration, const StructType& inner) {
  const std::int64_t count = product_of(declaration.extents);
  const std::int64_t start = append_room(type, inner.size_bytes, inner.alignment_bytes, count);
  for (std::int64_t i = 0; i < count; ++i) {
    for (Field field : inner.fields) {
      field.name = declaration.name + subscripts_of(i, declaration.extents) + "." + field.name;
      field.offset_bytes += start + i * inner.size_bytes;
      append_field(type, std::move(field));
    }
  }
}

InputError unknown_field_type(const Declaration& declaration, std::span<const StructType> known) {
  if (const std::string type = lower_case(declaration.type);
      type.starts_with("real") && parse_element_type("float" + type.substr(4))) {
    return InputError(
        fmt::format("the field \"{}\" has the type {}, and a struct does not follow --precision; "
                    "write float or double",
                    declaration.name, declaration.type));
  }
  const auto scalars = spellings(Scalar{});
  std::vector<std::string> names(scalars.begin(), scalars.end());
  for (const StructType& other : known) names.push_back(other.name);
  return InputError(fmt::format(
      "the field \"{}\" has the unknown type \"{}\"{}. A struct must stand above those that hold "
      "it",
      declaration.name, printable(declaration.type), suggestion(declaration.type, names)));
}

}  // namespace

std::int64_t length_of(const Field& field) { return product_of(field.extents); }

std::string subscripts_of(std::int64_t index, const std::vector<std::int64_t>& extents) {
  std::string text;
  for (auto extent = extents.rbegin(); extent != extents.rend(); index /= *extent++)
    text.insert(0, fmt::format("[{}]", index % *extent));
  return text;
}

std::string declaration_of(const Field& field) {
  std::string text = name_of(field.type) + " " + field.name;
  for (const std::int64_t extent : field.extents) text += fmt::format("[{}]", extent);
  return text;
}

StructType lay_out_struct(const std::string& name, const std::vector<std::string>& fields,
                          std::span<const StructType> known) {
  if (fields.empty()) throw InputError("a struct needs at least one field");
  StructType type{.name = name};
  std::set<std::string> names;
  for (const std::string& text : fields) {
    const Declaration declaration = parse_declaration(text);
    if (!names.insert(declaration.name).second)
      throw InputError(fmt::format("the field \"{}\" is given twice", declaration.name));
    const auto inner = std::ranges::find(known, declaration.type, &StructType::name);
    if (inner != known.end()) {
      append_nested(type, declaration, *inner);
    } else if (const auto number = parse_element_type(declaration.type)) {
      // A vector is aligned to its whole size.
      const auto each_bytes = static_cast<std::int64_t>(size_bytes(*number));
      const auto start = append_room(type, each_bytes, each_bytes, product_of(declaration.extents));
      append_field(type, {declaration.name, *number, declaration.extents, start});
    } else {
      throw unknown_field_type(declaration, known);
    }
  }
  type.size_bytes = aligned(type.size_bytes, type.alignment_bytes);
  return type;
}

std::vector<std::byte> gather_field(const StructType& type, const Field& field,
                                    std::span<const std::byte> memory) {
  const std::size_t field_bytes = length_of(field) * size_bytes(field.type);
  const std::size_t count = memory.size() / type.size_bytes;
  std::vector<std::byte> packed(count * field_bytes);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&packed[i * field_bytes], &memory[i * type.size_bytes + field.offset_bytes],
                field_bytes);
  }
  return packed;
}

void scatter_field(const StructType& type, const Field& field, std::span<const std::byte> packed,
                   std::span<std::byte> memory) {
  const std::size_t field_bytes = length_of(field) * size_bytes(field.type);
  for (std::size_t i = 0; i < packed.size() / field_bytes; ++i) {
    std::memcpy(&memory[i * type.size_bytes + field.offset_bytes], &packed[i * field_bytes],
                field_bytes);
  }
}

}  // namespace clcompare
