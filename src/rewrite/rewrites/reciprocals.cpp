// Writes a / d as a * (1.0f / d) where d is used again, so that the compiler divides only once.

#include <algorithm>
#include <cmath>

#include "rewrite/costs.hpp"
#include "rewrite/kernel.hpp"
#include "rewrite/replacements.hpp"
#include "rewrite/rounding.hpp"

namespace clcompare::rewrite {
namespace {

/// A quotient that is cut to a whole number would be 1 less if it came out a hair too small.
bool is_floating_division(const Node& node) {
  if (!is_one_of(node.op, {"/", "/="}) || !is_floating(node.type) || node.type.bits < 32)
    return false;
  const Node& divisor = node[1];
  return has_text(node) && has_text(node[0]) && has_text(divisor) && !node.real &&
         number_of(node[0]) != 1.0 && divisor.used_as.bits == node.type.bits &&
         consequence_of_rounding(node) == Consequence::last_digits;
}

/// The compiler itself multiplies by the reciprocal of a power of two.
bool is_worth_inverting(double constant) {
  int exponent = 0;
  return std::isnormal(constant) && std::abs(std::frexp(constant, &exponent)) != 0.5 &&
         std::abs(exponent) < 100;
}

bool is_divisor_used_again(const Node& division, const Nodes& divisions) {
  const Node& divisor = division[1];
  const auto shares_it = [&](const Node* other) {
    return other != &division && statement_of(*other).parent == statement_of(division).parent &&
           is_same_expression((*other)[1], divisor);
  };
  return divisor.type.lanes < division.type.lanes || repeats_its_value(divisor) ||
         (is_pure(divisor) && std::ranges::any_of(divisions, shares_it));
}

}  // namespace

Rewrites reciprocals_rewrites(const Kernel& kernel) {
  Nodes divisions = innermost_first(kernel);
  std::erase_if(divisions, [](const Node* node) { return !is_floating_division(*node); });
  Rewrite rewrite{.change = "with products by a reciprocal in place of repeated divisions",
                  .cures = {FindingCode::expensive_maths}};
  Replacements replacements(kernel);
  for (const Node* node : divisions) {
    const auto constant = number_of((*node)[1]);
    if (constant ? !is_worth_inverting(*constant) : !is_divisor_used_again(*node, divisions))
      continue;
    if (!constant)
      add_condition(rewrite, "Each such divisor is 0, or lies between 1e-37 and 1e37 in size.");
    // Else a float's division may be off by 2.5 ulp, which is more than this loses.
    rewrite.trades_accuracy |= is_divided_exactly(node->type, kernel.request.program.options);
    replacements.multiply(
        *node, operation({floating_literal(1, node->type)}, "/", replacements.code_of((*node)[1])));
  }
  return {replacements.finish(rewrite)};
}

}  // namespace clcompare::rewrite
