#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/job/instance.hpp"

// What a kernel file leaves to its host program, when it does not compile by itself.

namespace clcompare {

/// Builds a program, and gives the compiler's log if that fails.
using BuildCheck = std::function<std::optional<std::string>(const Program&)>;

enum class NameKind {
  value,
  type,
  fragment,     ///< statements, parameters or a qualifier
  declaration,  ///< a function, a macro with arguments, an array or a variable
};

struct MissingName {
  std::string name;
  NameKind kind = NameKind::value;
  std::string stand_in;  ///< for a value or a type: "16", "float"
};

struct MissingNames {
  std::vector<MissingName> names;
  bool builds_with_stand_ins = false;
};

/// `log` is that of the program as it is. The compiler says which names are missing, and the places
/// in which they stand say what they are.
MissingNames missing_names(Program program, std::string log, const BuildCheck& log_of);

/// The marks of a template engine, as they are written: "${TYPE}", "{{ size }}", "%(name)s".
std::vector<std::string> placeholders_in(const Program& program);

/// Whether code has a #define of the name, or declares it outside any function.
bool declares(std::string_view code, const std::string& name);

/// The macros that the code tests with #if or #ifdef, and that neither it nor its options define.
std::vector<std::string> undefined_switches(const Program& program);

std::int64_t errors_in(const std::optional<std::string>& log);

}  // namespace clcompare
