// Holds a job's struct against the kernel's own type, by asking the device's compiler.

#include <fmt/core.h>

#include "opencl/programs.hpp"

namespace clcompare::opencl {
namespace {

/// Its offset, its size, and the place of its type.
constexpr std::size_t answers_for_field = 3;

std::string first_element(const Field& field) {
  return field.name + subscripts_of(0, field.extents);
}

/// The last answer is the struct's size.
std::string layout_questions(const OpenDevice& device, const std::string& declared,
                             std::span<const Field> fields) {
  std::string code = declared + " clcompare_value;\n";
  std::size_t asked = 0;
  const auto ask = [&](const std::string& value) {
    code += fmt::format("clcompare_answers[{}] = {};\n", asked++, value);
  };
  for (const Field& field : fields) {
    ask(fmt::format("__builtin_offsetof({}, {})", declared, field.name));
    ask(fmt::format("sizeof(clcompare_value.{})", field.name));
    ask(place_of_type(device, fmt::format("__typeof__(clcompare_value.{})", first_element(field))));
  }
  ask("sizeof(clcompare_value)");
  return code;
}

std::optional<std::vector<cl_int>> read_layout(const OpenDevice& device, const Program& program,
                                               const std::string& declared,
                                               std::span<const Field> fields) {
  try {
    return ask_compiler(device, program, layout_questions(device, declared, fields),
                        answers_for_field * fields.size() + 1);
  } catch (const CaseFailure&) {
    return std::nullopt;
  }
}

std::optional<std::string> field_mismatch(const Field& field, std::span<const cl_int> answers) {
  const auto known = all_element_types();
  const cl_int offset_bytes = answers[0];
  const cl_int own_bytes = answers[1];
  if (answers[2] >= 1 && answers[2] <= std::ssize(known)) {
    const ElementType own = known[answers[2] - 1];
    if (own.lanes != field.type.lanes || !same_but_for_sign(own.scalar, field.type.scalar))
      return fmt::format("its field \"{}\" is of {}, and the job has {}", field.name, name_of(own),
                         name_of(field.type));
  }
  if (std::cmp_not_equal(own_bytes, length_of(field) * size_bytes(field.type)))
    return fmt::format("its field \"{}\" has {} bytes, and the job has {}", field.name, own_bytes,
                       declaration_of(field));
  if (offset_bytes == field.offset_bytes) return std::nullopt;
  return fmt::format(
      "its field \"{}\" starts at byte {}, and in the job at byte {}; list every field, in the "
      "kernel's order. A packed or aligned struct needs the type uchar",
      field.name, offset_bytes, field.offset_bytes);
}

/// A field that the job leaves out could lie where the job has padding, and so go uncompared. In a
/// list with no inner braces each zero goes to one number or vector, so one zero more than the job
/// has of those starts a second struct, unless the first has room for it.
bool has_more_fields(const OpenDevice& device, const Program& program, const std::string& declared,
                     const StructType& type) {
  std::string zeros = "0";
  std::int64_t used_bytes = 0;
  for (const Field& field : type.fields) {
    for (std::int64_t i = 0; i < length_of(field); ++i) zeros += ",0";
    used_bytes += length_of(field) * static_cast<std::int64_t>(size_bytes(field.type));
  }
  if (used_bytes == type.size_bytes) return false;
  const auto question = fmt::format(
      "clcompare_answers[0] = sizeof(({0}[]){{{1}}}) / sizeof({0});\n", declared, zeros);
  try {
    return ask_compiler(device, program, question, 1).front() == 1;
  } catch (const CaseFailure&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> struct_mismatch(const OpenDevice& device, const Program& program,
                                           const std::string& declared, const StructType& type) {
  const std::span<const Field> fields = type.fields;
  const auto answers = read_layout(device, program, declared, fields);
  if (!answers) {
    // The questions use Clang's built-ins. With another compiler only the size is checked.
    Program with_plain = program;
    with_plain.source += "\ntypedef struct { float clcompare_x; } clcompare_plain;";
    const Field plain{"clcompare_x"};
    const bool can_ask =
        read_layout(device, with_plain, "clcompare_plain", {&plain, 1}).has_value();
    for (std::size_t i = 0; can_ask && i < fields.size(); ++i) {
      if (!read_layout(device, program, declared, fields.subspan(i, 1)))
        return fmt::format("it has no field \"{}\"", declaration_of(fields[i]));
    }
  }
  for (std::size_t i = 0; answers && i < fields.size(); ++i) {
    if (auto mismatch =
            field_mismatch(fields[i], std::span(*answers).subspan(answers_for_field * i)))
      return mismatch;
  }
  const auto sized = answers ? answers : read_layout(device, program, declared, {});
  if (sized && sized->back() != type.size_bytes)
    return fmt::format("it has {} bytes, and the job's has {}", sized->back(), type.size_bytes);
  if (!has_more_fields(device, program, declared, type)) return std::nullopt;
  return "it has a field where the job's has only padding; list every field";
}

}  // namespace clcompare::opencl
