// Computes in float what a literal such as 0.5, or a variable, has made double.

#include <algorithm>
#include <cmath>

#include "rewrite/kernel.hpp"
#include "rewrite/replacements.hpp"
#include "rewrite/rounding.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

/// The changes that make one double expression float. They are of no use unless all are made.
struct Narrowing {
  Edits edits;
  Nodes suffixed;  ///< literals, each with one of the edits
  Nodes places;
  bool trades_accuracy = false;
};

/// With room to spare for what is computed from it.
bool suits_float(double value) {
  return value == 0 || (std::abs(value) >= 1e-30 && std::abs(value) <= 1e30);
}

bool cast_to_float(const Node& node, Narrowing& narrowing) {
  if (!has_text(node)) return false;
  narrowing.edits.push_back(
      replace(node.range, "(float)" + as_operand(code_of(node), Binding::prefix)));
  return true;
}

bool narrow_constant(const Node& node, Narrowing& narrowing) {
  if (!suits_float(*node.real)) return false;
  const std::string text = has_text(node) ? text_of(node) : "";
  if (is_one_of(text, {"M_E", "M_LOG2E", "M_LOG10E", "M_LN2", "M_LN10", "M_PI", "M_PI_2", "M_PI_4",
                       "M_1_PI", "M_2_PI", "M_2_SQRTPI", "M_SQRT2", "M_SQRT1_2"})) {
    narrowing.edits.push_back(replace(node.range, text + "_F"));
    return true;
  }
  // A macro that is only a number keeps its definition, which other code may need.
  if (node.kind == NodeKind::literal && node.spelling.file != nullptr &&
      (text.empty() || text == view_of(node.spelling))) {
    const std::string digits = text_of(node.spelling);
    narrowing.edits.push_back(replace(node.spelling, digits + "f"));
    narrowing.suffixed.push_back(&node);
    return is_number_token(digits);
  }
  // Terms of a sum may cancel, so only factors are rounded one by one.
  const bool is_product =
      node.kind == NodeKind::unary || is_binary(node, "*") || is_binary(node, "/");
  const auto is_written = [](const Node* child) { return has_text(*child); };
  if (!is_product || (has_text(node) && !std::ranges::all_of(node.children, is_written)))
    return cast_to_float(node, narrowing);
  return std::ranges::all_of(node.children, [&](const Node* child) {
    return !is_double(child->type) || narrow_constant(*child, narrowing);
  });
}

/// Replaces the one `double` among some tokens.
bool narrow_type(const Range& range, Narrowing& narrowing) {
  if (range.file == nullptr) return false;
  const auto tokens = tokens_in(range);
  const auto word = std::ranges::find(tokens, "double");
  if (std::ranges::count(tokens, "double") != 1) return false;
  narrowing.edits.push_back(replace(range_of_token(*range.file, *word), "float"));
  return true;
}

bool has_float_twin(const Node& call) {
  const auto is_plain = [](const Node* argument) { return is_number(argument->type); };
  const auto is_double_argument = [](const Node* argument) { return is_double(argument->type); };
  return call.callee == nullptr && std::ranges::all_of(call.children, is_plain) &&
         std::ranges::any_of(call.children, is_double_argument) && !call.name.starts_with("as_") &&
         !call.name.starts_with("convert_") &&
         !is_one_of(call.name, {"select", "bitselect", "nextafter", "printf"});
}

/// `with_variables` says that all private doubles, and those of functions, become floats.
bool narrow(const Node& node, bool with_variables, Narrowing& narrowing) {
  if (!is_double(node.type)) return true;
  if (node.type.lanes > 1) return false;
  const bool is_named = node.kind == NodeKind::variable && node.variable->function != nullptr;
  if (node.real && !(with_variables && is_named)) return narrow_constant(node, narrowing);
  const auto narrow_children = [&] {
    return std::ranges::all_of(node.children, [&](const Node* child) {
      return narrow(*child, with_variables, narrowing);
    });
  };
  switch (node.kind) {
    case NodeKind::unary:
    case NodeKind::binary:
    case NodeKind::conditional:
      return narrow_children();
    case NodeKind::cast:
      narrowing.trades_accuracy = true;  // Nobody writes (double) by accident.
      return has_text(node) && has_text(node[0]) &&
             narrow_type({node.range.file, node.range.begin, node[0].outer.begin}, narrowing) &&
             narrow_children();
    case NodeKind::call:
      return (node.callee != nullptr ? with_variables : has_float_twin(node)) && narrow_children();
    case NodeKind::variable:
      if (with_variables && is_named && node.variable->parameter && node.function->is_kernel)
        return !is_target(node) && cast_to_float(node, narrowing);
      return with_variables && is_named && node.type.space == AddressSpace::private_memory;
    case NodeKind::assignment:
    case NodeKind::increment:
    case NodeKind::declarator:
      return with_variables && narrow_children();
    default:
      return false;
  }
}

/// Whether a node that is no double takes its double children as numbers, whatever their bits, and
/// can bear another last digit.
bool takes_rounded_value(const Node& node) {
  const bool takes_number =
      is_comparison(node) || node.kind == NodeKind::cast || node.kind == NodeKind::assignment;
  return std::ranges::all_of(node.children, [&](const Node* child) {
    // As a bound, or in a test for equality, the last digit decides.
    if (is_comparison(node) && !number_of(*child) && !is_floating(child->type)) return false;
    if (!is_double(child->type)) return true;
    const bool is_exact = child->real && *child->real == static_cast<float>(*child->real);
    return (takes_number || !is_double(child->used_as)) &&
           (is_exact || !is_one_of(node.op, {"==", "!="})) &&
           consequence_of_rounding(*child) != Consequence::address;
  });
}

/// A constant that is merely assigned or passed is converted by the compiler.
bool computes_in_double(const Node& node) {
  const bool computes_itself =
      is_comparison(node) || (node.kind == NodeKind::assignment && node.op != "=");
  return !number_of(node) && std::ranges::any_of(node.children, [&](const Node* child) {
    return is_double(child->type) && (computes_itself || !child->real);
  });
}

/// 0.1f lies above 0.1, so x > 0.1 is x >= 0.1f.
bool keep_threshold(const Node& test, Narrowing& narrowing) {
  const bool is_on_left = test[0].real.has_value() && is_double(test[0].type);
  const Node& threshold = test[is_on_left ? 0 : 1];
  if (!threshold.real || !is_float(test[is_on_left ? 1 : 0].type)) return true;
  const double rounded = static_cast<float>(*threshold.real);
  if (rounded == *threshold.real) return true;
  const bool holds_above = test.op.starts_with('>') != is_on_left;
  const std::string op =
      test.op.substr(0, 1) + (holds_above == (rounded > *threshold.real) ? "=" : "");
  if (op == test.op) return true;
  if (!has_text(test) || !has_text(test[0])) return false;
  const Range sign = token_after(test[0].outer);
  narrowing.edits.push_back(replace(sign, op));
  return contains(test.range, sign) && view_of(sign) == test.op;
}

bool narrow_operands(const Node& node, bool with_variables, Narrowing& narrowing) {
  if (is_comparison(node) && !keep_threshold(node, narrowing)) return false;
  narrowing.places.push_back(&node);
  narrowing.trades_accuracy |= std::ranges::any_of(node.children, [](const Node* child) {
    return is_double(child->type) && consequence_of_rounding(*child) != Consequence::last_digits;
  });
  return std::ranges::all_of(
      node.children, [&](const Node* child) { return narrow(*child, with_variables, narrowing); });
}

/// Drops each narrowing that needs a literal of a macro which other code needs as it is.
Rewrite joined(const Kernel& kernel, std::vector<Narrowing> narrowings, Rewrite rewrite) {
  for (bool has_dropped = true; has_dropped;) {
    std::set<const Node*> suffixed;
    for (const Narrowing& one : narrowings)
      suffixed.insert(one.suffixed.begin(), one.suffixed.end());
    const auto is_shared = [&](const Node* literal) {
      return !is_only_spelling_of(kernel, *literal, suffixed);
    };
    has_dropped = 0 < std::erase_if(narrowings, [&](const Narrowing& one) {
                    return std::ranges::any_of(one.suffixed, is_shared);
                  });
  }
  for (const Narrowing& one : narrowings) {
    add_edits(rewrite, one.edits);
    rewrite.trades_accuracy = rewrite.trades_accuracy || one.trades_accuracy;
    for (const Node* place : one.places) add_lines(rewrite, *place);
  }
  rewrite.cures = {FindingCode::fp64_penalty};
  return rewrite;
}

Rewrite with_float_literals(const Kernel& kernel) {
  std::vector<Narrowing> narrowings;
  for (const Node* node : kernel.nodes) {
    if (is_double(node->type) || !computes_in_double(*node) || !takes_rounded_value(*node))
      continue;
    Narrowing narrowing;
    if (narrow_operands(*node, false, narrowing)) narrowings.push_back(narrowing);
  }
  return joined(
      kernel, narrowings,
      {.change = "with float constants, such as 0.5f for 0.5, in place of doubles",
       .conditions = {"The steps between its floats fit a float's range and its 7 digits."}});
}

bool narrow_head(const Kernel& kernel, const Function& function, Narrowing& narrowing) {
  std::vector<Range> types;
  for (const Variable* parameter : function.parameters) {
    if (is_double(parameter->type)) types.push_back(parameter->range);
  }
  if (is_double(function.result))
    types.push_back({function.name_range.file, function.range.begin, function.name_range.begin});
  const auto is_ours = [&](const Node* call) { return reaches(kernel, *call); };
  return types.empty() ||
         (!function.has_prototype && std::ranges::all_of(function.calls, is_ours) &&
          std::ranges::all_of(types,
                              [&](const Range& type) { return narrow_type(type, narrowing); }));
}

bool narrow_declaration(const Node& declaration, Narrowing& narrowing) {
  const Variable& first = *declaration[0].variable;
  const auto is_plain = [](const Node* declarator) {
    return is_double(declarator->type) && declarator->type.space == AddressSpace::private_memory &&
           !is_address_taken(*declarator->variable);
  };
  return std::ranges::all_of(declaration.children, is_plain) &&
         narrow_type({first.name_range.file, first.range.begin, first.name_range.begin}, narrowing);
}

/// All or nothing, since a call with a float and a double may not compile.
Rewrite with_float_variables(const Kernel& kernel) {
  Narrowing narrowing;
  const auto is_of_doubles = [](const Node* node) { return is_double(node->type); };
  const auto names_double = [](const Node* node) {
    return node->variable != nullptr && is_double(node->type) && !node->real;
  };
  if (std::ranges::none_of(kernel.nodes, names_double)) return {};
  for (const Function* function : kernel.functions) {
    if (function != &kernel.function && !narrow_head(kernel, *function, narrowing)) return {};
  }
  for (const Node* node : kernel.nodes) {
    if (node->kind == NodeKind::other) return {};
    if (is_double(node->type) || std::ranges::none_of(node->children, is_of_doubles)) continue;
    if (node->kind == NodeKind::declaration && !narrow_declaration(*node, narrowing)) return {};
    const bool is_passed_on =
        (is_statement(*node) || node->callee != nullptr) &&
        std::ranges::none_of(node->children, [](const Node* child) {
          return is_double(child->type) && consequence_of_rounding(*child) == Consequence::address;
        });
    if (!computes_in_double(*node) && node->kind != NodeKind::declaration) continue;
    if (!(is_passed_on || takes_rounded_value(*node)) || !narrow_operands(*node, true, narrowing))
      return {};
  }
  return joined(kernel, {narrowing},
                {.change = "with its double variables made floats", .trades_accuracy = true});
}

}  // namespace

Rewrites single_precision_rewrites(const Kernel& kernel) {
  return {with_float_literals(kernel), with_float_variables(kernel)};
}

}  // namespace clcompare::rewrite
