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

}  // namespace

std::string c_type(Scalar scalar) {
  constexpr std::array names{
      "signed char", "unsigned char", "short",          "unsigned short", "int",   "unsigned int",
      "long",        "unsigned long", "unsigned short", "float",          "double"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::string call_source(const Instance& instance, Language language, const PointerTypes& pointers) {
  const auto& call = instance.native.value();
  std::string declarations;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const auto& name = names.emplace_back(fmt::format("argument_{}", i + 1));
    const auto address = fmt::format("clcompare_arguments[{}]", i);
    if (const auto* scalar = std::get_if<ScalarArgument>(&call.arguments[i])) {
      declarations +=
          fmt::format("  {0} {1} = *({0}*){2};\n", c_type(scalar->type.scalar), name, address);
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
