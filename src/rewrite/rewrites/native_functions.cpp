// Calls the device's own, less accurate forms of the functions of maths.

#include <cmath>

#include "rewrite/costs.hpp"
#include "rewrite/kernel.hpp"
#include "rewrite/replacements.hpp"
#include "rewrite/rounding.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

/// Empty if there is none.
std::string faster_name(const Node& call) {
  if (!is_float(call.type) || call.real || call.spelling.file == nullptr ||
      view_of(call.spelling) != call.name || !may_be_approximated(call))
    return "";
  if (is_call_of(call, {"length", "distance", "normalize"})) return "fast_" + call.name;
  if (is_call_of(call, {"pow"})) {
    // A whole exponent allows a negative base, and has a better rewrite.
    const auto exponent = number_of(call[1]);
    const bool is_whole =
        is_integer((call[1].kind == NodeKind::cast ? call[1][0] : call[1]).type) ||
        (exponent && *exponent == std::trunc(*exponent));
    return is_whole || number_of(call[0]).value_or(1) <= 0 ? "" : "native_powr";
  }
  return is_call_of(call, {"cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10",
                           "powr", "sqrt", "rsqrt"})
             ? "native_" + call.name
             : "";
}

Rewrite with_native_calls(const Kernel& kernel) {
  Rewrite rewrite{.change = "with the device's native_ functions",
                  .trades_accuracy = true,
                  .cures = {FindingCode::expensive_maths}};
  std::set<const Node*> calls;
  for (const Node* node : kernel.nodes) {
    if (!faster_name(*node).empty()) calls.insert(node);
  }
  for (const Node* node : kernel.nodes) {
    if (!calls.contains(node) || !is_only_spelling_of(kernel, *node, calls)) continue;
    rewrite.edits.push_back(replace(node->spelling, faster_name(*node)));
    add_lines(rewrite, *node);
    if (node->name == "pow") add_condition(rewrite, "Each base of `pow` is above 0.");
    if (is_one_of(node->name, {"length", "distance", "normalize"}))
      add_condition(rewrite, moderate_lengths_condition);
    if (is_one_of(node->name, {"cos", "sin", "tan"}))
      add_condition(rewrite, "Its angles stay small, since the error grows with them.");
  }
  return rewrite;
}

Rewrite with_native_divisions(const Kernel& kernel) {
  Replacements replacements(kernel);
  for (const Node* node : innermost_first(kernel)) {
    const Node& division = *node;
    if (!is_binary(division, "/") || !is_float(division.type) || !is_costly(division) ||
        !has_text(division) || !has_text(division[0]) || !has_text(division[1]) ||
        consequence_of_rounding(division) != Consequence::last_digits)
      continue;
    replacements.replace(
        division, call_of("native_divide", {replacements.code_as(division[0], division.type),
                                            replacements.code_as(division[1], division.type)}));
  }
  return replacements.finish({.change = "with native_divide in place of /",
                              .conditions = {"Each divisor lies between 1e-37 and 1e37 in size."},
                              .trades_accuracy = true,
                              .cures = {FindingCode::expensive_maths}});
}

}  // namespace

Rewrites native_functions_rewrites(const Kernel& kernel) {
  return {with_native_calls(kernel), with_native_divisions(kernel)};
}

}  // namespace clcompare::rewrite
