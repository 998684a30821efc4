#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace clcompare {

using Names = std::map<std::string, std::int64_t>;

/// Exact 64-bit integer arithmetic, parsed once and worked out many times.
struct Expression {
  enum class Operation {
    number,
    name,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    min,
    max,
    ceil_div,
    round_up
  };
  struct Step {
    Operation operation = Operation::number;
    std::int64_t number = 0;
    std::string name;
  };

  std::vector<Step> steps;  ///< in postfix order; each operation takes two operands
  std::string text;
  std::string where;  ///< "heat.toml:14"
};

/// Throws an InputError that starts with `where`.
Expression parse_expression(std::string_view text, const std::string& where);
Expression constant_expression(std::int64_t value, const std::string& where);

/// Throws an InputError for an unknown name, overflow or division by zero.
std::int64_t evaluate(const Expression& expression, const Names& names);

std::vector<std::string> names_in(const Expression& expression);

bool is_identifier_letter(char letter);
bool is_identifier(std::string_view text);

}  // namespace clcompare
