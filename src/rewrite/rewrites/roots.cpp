// Multiplies by rsqrt where the code divides by sqrt, and takes lengths without care for overflow.

#include <fmt/core.h>

#include "rewrite/kernel.hpp"
#include "rewrite/replacements.hpp"
#include "rewrite/rounding.hpp"

namespace clcompare::rewrite {
namespace {

bool divides_by_root(const Node& node) {
  if (!is_one_of(node.op, {"/", "/="}) || !is_call_of(node[1], {"sqrt"})) return false;
  return is_floating(node.type) && node.type.bits == node[1].type.bits && has_text(node) &&
         has_text(node[0]) && has_text(node[1][0]) && !node[1][0].real &&
         consequence_of_rounding(node) == Consequence::last_digits;
}

Rewrite with_rsqrt(const Kernel& kernel) {
  Rewrite rewrite{.change = "with rsqrt in place of a division by sqrt",
                  .cures = {FindingCode::expensive_maths}};
  Replacements replacements(kernel);
  for (const Node* node : innermost_first(kernel)) {
    if (!divides_by_root(*node)) continue;
    rewrite.trades_accuracy |= is_divided_exactly(node->type, kernel.request.program.options);
    const Node& root = (*node)[1];
    const Code inverse = call_of("rsqrt", {replacements.code_of(root[0])});
    if (is_one_of(text_of((*node)[0]), {"1", "1.", "1.f", "1.0", "1.0f", "1.0F"})) {
      replacements.replace(*node, inverse);
    } else {
      replacements.multiply(*node, inverse);
    }
  }
  return replacements.finish(rewrite);
}

std::optional<Code> plain_hypot(const Node& call, Replacements& replacements) {
  const auto sum_of_squares = [](const Code& a, const Code& b) {
    return call_of("sqrt", {operation(operation(a, "*", a), "+", operation(b, "*", b))});
  };
  const auto first = replacements.repeatable(call[0], call.type);
  const auto second = replacements.repeatable(call[1], call.type);
  if (first && second) return sum_of_squares(*first, *second);
  const std::string name =
      replacements.define({"plain_hypot",
                           call.type,
                           fmt::format("{0} value, {0} other", call.type.name),
                           {fmt::format("return {};", sum_of_squares({"value"}, {"other"}).text)}},
                          call);
  if (name.empty()) return std::nullopt;
  return call_of(name, {replacements.code_of(call[0]), replacements.code_of(call[1])});
}

/// Of length(v) or distance(a, b).
std::optional<Code> plain_length(const Node& call, Replacements& replacements) {
  const Type& type = call[0].used_as;
  const auto root_of_dot = [](const Code& v) { return call_of("sqrt", {call_of("dot", {v, v})}); };
  Code vector = replacements.code_as(call[0], type);
  if (call.children.size() == 2) {
    vector = operation(vector, "-", replacements.code_as(call[1], type));
  } else if (replacements.repeatable(call[0], type)) {
    return root_of_dot(vector);
  }
  const std::string name =
      replacements.define({"plain_length",
                           call.type,
                           built_in_name(type) + " value",
                           {fmt::format("return {};", root_of_dot({"value"}).text)}},
                          call);
  return name.empty() ? std::nullopt : std::optional(call_of(name, {vector}));
}

Rewrite with_plain_lengths(const Kernel& kernel) {
  Replacements replacements(kernel);
  for (const Node* node : innermost_first(kernel)) {
    if (!is_call_of(*node, {"hypot", "length", "distance"}) || node->type.bits < 32 ||
        !has_text(*node) || !has_text((*node)[0]) || !has_text(*node->children.back()) ||
        consequence_of_rounding(*node) == Consequence::address)
      continue;
    const auto code = node->name == "hypot" ? plain_hypot(*node, replacements)
                                            : plain_length(*node, replacements);
    if (code) replacements.replace(*node, *code);
  }
  return replacements.finish({.change = "with lengths taken as the root of a sum of squares",
                              .conditions = {moderate_lengths_condition},
                              .cures = {FindingCode::expensive_maths}});
}

}  // namespace

Rewrites roots_rewrites(const Kernel& kernel) {
  return {with_rsqrt(kernel), with_plain_lengths(kernel)};
}

}  // namespace clcompare::rewrite
