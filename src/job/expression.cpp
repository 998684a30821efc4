#include "job/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "clcompare/core/text.hpp"
#include "job/limits.hpp"
#include "job/located_error.hpp"

namespace clcompare {
namespace {

using Operation = Expression::Operation;

class Parser {
 public:
  explicit Parser(Expression& expression) : expression_(expression), rest_(expression.text) {}

  void parse() {
    sum();
    if (!trim(rest_).empty()) fail_expecting("one of + - * / %");
  }

 private:
  void sum() {
    product();
    while (const char sign = take_one_of("+-")) {
      product();
      emit(sign == '+' ? Operation::add : Operation::subtract);
    }
  }

  void product() {
    operand();
    while (const char sign = take_one_of("*/%")) {
      operand();
      emit(sign == '*' ? Operation::multiply
                       : (sign == '/' ? Operation::divide : Operation::remainder));
    }
  }

  void operand() {
    if (++depth_ > limits::expression_nesting) {
      fail_at(expression_.where,
              "the expression is nested more than {} deep; split it with [params]",
              limits::expression_nesting);
    }
    const char opening = take_one_of("(+-");
    if (opening == '(') {
      sum();
      if (take_one_of(")") == 0) fail_expecting("\")\"");
    } else if (opening != 0) {
      emit(Operation::number);
      operand();
      emit(opening == '+' ? Operation::add : Operation::subtract);
    } else {
      word();
    }
    --depth_;
  }

  void word() {
    std::size_t length = 0;
    while (length < rest_.size() && (is_identifier_letter(rest_[length]) || rest_[length] == '.')) {
      ++length;
    }
    if (length == 0) fail_expecting("a number or a name");
    const auto text = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (!is_identifier(text)) {
      number(text);
    } else if (take_one_of("(") != 0) {
      call(text);
    } else {
      expression_.steps.push_back({Operation::name, 0, std::string(text)});
    }
  }

  void number(std::string_view text) {
    const bool is_hex = lower_case(text).starts_with("0x");
    const char* end = text.data() + text.size();
    std::int64_t value = 0;
    const auto read = std::from_chars(text.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
    if (read.ptr != end || read.ec == std::errc::invalid_argument) {
      fail(fmt::format("\"{}\" is not a whole number, and expressions hold only integers", text));
    }
    if (read.ec != std::errc{}) fail(fmt::format("{} overflows 64 bits", text));
    expression_.steps.push_back({Operation::number, value, ""});
  }

  void call(std::string_view name) {
    static const std::map<std::string_view, Operation> functions{{"min", Operation::min},
                                                                 {"max", Operation::max},
                                                                 {"ceil_div", Operation::ceil_div},
                                                                 {"round_up", Operation::round_up}};
    if (!functions.contains(name)) {
      fail(fmt::format("unknown function \"{}\"{}", name,
                       suggestion(name, {"min", "max", "ceil_div", "round_up"})));
    }
    const auto operation = functions.at(name);
    int count = 1;
    for (sum(); take_one_of(",") != 0; ++count) {
      sum();
      emit(operation);
    }
    if (take_one_of(")") == 0) fail_expecting("\")\"");
    const bool takes_more = operation == Operation::min || operation == Operation::max;
    if (count < 2 || (count > 2 && !takes_more)) {
      fail(fmt::format("{} takes two arguments{}", name, takes_more ? " or more" : ""));
    }
  }

  /// Skips blanks, then takes and gives the next character if it is among `signs`; else gives 0.
  char take_one_of(std::string_view signs) {
    rest_ = trim(rest_);
    if (rest_.empty() || signs.find(rest_.front()) == std::string_view::npos) return 0;
    const char sign = rest_.front();
    rest_.remove_prefix(1);
    return sign;
  }

  void emit(Operation operation) { expression_.steps.push_back({operation, 0, ""}); }

  [[noreturn]] void fail(const std::string& cause) const {
    fail_at(expression_.where, "in \"{}\": {}", printable(expression_.text), cause);
  }

  [[noreturn]] void fail_expecting(std::string_view expected) const {
    fail(fmt::format("expected {} at {}", expected,
                     rest_.empty() ? "the end" : '"' + printable(rest_) + '"'));
  }

  Expression& expression_;
  std::string_view rest_;
  int depth_ = 0;
};

// Holds any sum or product of two 64-bit values, so one range check finds every overflow.
__extension__ using Wide = __int128;

Wide floor_divide(Wide dividend, Wide divisor) {
  const bool inexact_and_negative = dividend % divisor != 0 && (dividend < 0) != (divisor < 0);
  return dividend / divisor - (inexact_and_negative ? 1 : 0);
}

/// Gives nothing for a division by zero.
std::optional<Wide> combine(Operation operation, Wide left, Wide right) {
  if (operation == Operation::add) return left + right;
  if (operation == Operation::subtract) return left - right;
  if (operation == Operation::multiply) return left * right;
  if (operation == Operation::min) return std::min(left, right);
  if (operation == Operation::max) return std::max(left, right);
  if (right == 0) return std::nullopt;
  if (operation == Operation::divide) return floor_divide(left, right);
  if (operation == Operation::remainder) return left - floor_divide(left, right) * right;
  const Wide ceiling = -floor_divide(-left, right);
  return operation == Operation::ceil_div ? ceiling : ceiling * right;
}

[[noreturn]] void fail_evaluating(const Expression& expression, const Names& names,
                                  std::string_view cause) {
  std::vector<std::string> values;
  for (const auto& name : names_in(expression)) {
    if (names.contains(name)) values.push_back(fmt::format("{} = {}", name, names.at(name)));
  }
  fail_at(expression.where, "{} in \"{}\"{}", cause, printable(expression.text),
          values.empty() ? "" : ", with " + join(values));
}

}  // namespace

Expression parse_expression(std::string_view text, const std::string& where) {
  if (std::ssize(text) > limits::expression_length) {
    fail_at(where,
            "the expression is longer than the limit of {} characters; split it with [params]",
            limits::expression_length);
  }
  Expression expression{{}, std::string(trim(text)), where};
  Parser(expression).parse();
  return expression;
}

Expression constant_expression(std::int64_t value, const std::string& where) {
  return {{{Operation::number, value, ""}}, std::to_string(value), where};
}

std::int64_t evaluate(const Expression& expression, const Names& names) {
  std::vector<std::int64_t> stack;
  stack.reserve(expression.steps.size());
  for (const auto& step : expression.steps) {
    if (step.operation == Operation::number) {
      stack.push_back(step.number);
    } else if (step.operation == Operation::name) {
      const auto found = names.find(step.name);
      if (found == names.end()) fail_at(expression.where, "unknown name \"{}\"", step.name);
      stack.push_back(found->second);
    } else {
      const auto right = stack.back();
      stack.pop_back();
      const auto result = combine(step.operation, stack.back(), right);
      if (!result) fail_evaluating(expression, names, "division by zero");
      stack.back() = static_cast<std::int64_t>(*result);
      if (stack.back() != *result) fail_evaluating(expression, names, "64-bit overflow");
    }
  }
  return stack.back();
}

std::vector<std::string> names_in(const Expression& expression) {
  std::vector<std::string> names;
  for (const auto& step : expression.steps) {
    if (step.operation == Operation::name && std::ranges::count(names, step.name) == 0) {
      names.push_back(step.name);
    }
  }
  return names;
}

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_identifier_letter);
}

}  // namespace clcompare
