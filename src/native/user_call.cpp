#include "native/user_call.hpp"

#include <array>

#include <fmt/core.h>

namespace clcompare::native {
namespace {

// These come after the user's file, so they judge only the call.
constexpr const char* checks = R"(
#pragma GCC diagnostic error "-Wconversion"
#pragma GCC diagnostic error "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
)";

constexpr const char* c_preamble = R"(
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic ignored "-Wpointer-sign"
)";

constexpr const char* cpp_preamble = R"(
#include <type_traits>
template <typename _Lane>
struct clcompare_buffer {
  void* _address;
  template <typename _To, typename _Element = typename std::remove_all_extents<_To>::type,
            typename = typename std::enable_if<
                !std::is_arithmetic<_Element>::value ||
                (sizeof(_Element) == sizeof(_Lane) &&
                 std::is_integral<_Element>::value == std::is_integral<_Lane>::value)>::type>
  operator _To*() const { return static_cast<_To*>(_address); }
};
extern "C")";

/// C aligns an array of four floats to 4 bytes, and OpenCL a float4 to 16.
std::string layout_checks(const StructType& type, const std::string& spelling, Language language) {
  std::string code;
  const auto require = [&](const std::string& value, std::int64_t bytes, const std::string& what) {
    code += fmt::format(
        "{}({} == {}, \"{} in OpenCL; align a vector's array with alignas, as in "
        "alignas(16) float position[4]\");\n",
        language == Language::c ? "_Static_assert" : "static_assert", value, bytes, what);
  };
  for (const Field& field : type.fields) {
    require(fmt::format("__builtin_offsetof({}, {})", spelling, field.name), field.offset_bytes,
            fmt::format("{}.{} starts at byte {}", type.name, field.name, field.offset_bytes));
  }
  require("sizeof(" + spelling + ")", type.size_bytes,
          fmt::format("{} has {} bytes", type.name, type.size_bytes));
  return code;
}

}  // namespace

std::map<std::string, StructType> structs_of_call(const Instance& instance) {
  std::map<std::string, StructType> structs;
  for (const Argument& argument : instance.native->arguments) {
    if (const StructType* type = struct_of(argument, instance)) structs[type->name] = *type;
  }
  return structs;
}

std::string c_type(Scalar scalar) {
  constexpr std::array names{
      "signed char", "unsigned char", "short",          "unsigned short", "int",   "unsigned int",
      "long",        "unsigned long", "unsigned short", "float",          "double"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::string call_source(const Instance& instance, Language language, const PointerTypes& pointers,
                        const StructSpellings& spellings) {
  const auto& call = instance.native.value();
  std::string declarations;
  for (const auto& [name, type] : structs_of_call(instance)) {
    if (spellings.contains(name)) declarations += layout_checks(type, spellings.at(name), language);
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const auto& name = names.emplace_back(fmt::format("argument_{}", i + 1));
    const auto address = fmt::format("clcompare_arguments[{}]", i);
    if (const auto* scalar = std::get_if<ScalarArgument>(&call.arguments[i])) {
      const std::string type =
          scalar->type ? c_type(scalar->type->scalar) : spellings.at(scalar->struct_type->name);
      declarations += fmt::format("  {0} {1};\n  __builtin_memcpy(&{1}, {2}, sizeof({1}));\n", type,
                                  name, address);
    } else if (language == Language::cpp && pointers.at(i) == "void") {
      const auto& buffer = instance.buffers[std::get<BufferArgument>(call.arguments[i]).storage];
      declarations += fmt::format("  clcompare_buffer<{}> {} = {{{}}};\n",
                                  c_type(buffer.type.scalar), name, address);
    } else {
      declarations += fmt::format("  {0}* {1} = ({0}*){2};\n", pointers.at(i), name, address);
    }
  }
  return fmt::format(
      "{}{}\n__attribute__((visibility(\"default\")))\nvoid {}(void** clcompare_arguments) {{\n"
      "{}  (void){}({});\n}}\n",
      checks, language == Language::c ? c_preamble : cpp_preamble, entry_point, declarations,
      call.function, join(names));
}

}  // namespace clcompare::native
