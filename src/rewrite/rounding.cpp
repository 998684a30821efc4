#include "rewrite/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <variant>

#include "rewrite/effects.hpp"
#include "rewrite/tokens.hpp"
#include "rewrite/updates.hpp"
#include "rewrite/walking.hpp"

namespace clcompare::rewrite {
namespace {

bool is_index(const Node& node) {
  const Node& parent = *node.parent;

  if (parent.kind == NodeKind::subscript) return parent.children[1] == &node;
  return is_integer(node.used_as) &&
         (parent.type.kind == TypeKind::pointer ||
          (parent.name.starts_with("vload") && parent.children[0] == &node) ||
          (parent.name.starts_with("vstore") && parent.children[1] == &node));
}

bool has_floats(const Node& node) {
  return std::ranges::any_of(nodes_in(node), [](auto* part) { return is_floating(part->type); });
}

/// Whether a part of the test, which decides alone, reads a whole number that the loop steps.
bool tests_a_count(const Node& test, std::string_view joint, const Node& loop) {
  if (is_binary(test, joint))
    return tests_a_count(test[0], joint, loop) || tests_a_count(test[1], joint, loop);
  const auto steps = [&](const Node* use) {
    const Node& change = *use->parent;
    return contains(loop, *use) && is_target(*use) && !has_floats(change) &&
           effects_of(change).reads.contains(use->variable);
  };
  return !has_floats(test) && std::ranges::any_of(effects_of(test).reads, [&](auto* variable) {
    return std::ranges::any_of(variable->uses, steps);
  });
}

/// One with atomics retries an exchange, or takes its work from a queue.
bool ends_without_floats(const Node& loop) {
  const auto leaves = [&](const Node* node) {
    if (node->kind != NodeKind::if_statement || loop_around(*node) != &loop) return false;
    const Nodes branch = statements_of((*node)[1]);
    return !branch.empty() && is_one_of(branch.back()->op, {"break", "return", "goto"}) &&
           tests_a_count((*node)[0], "||", loop);
  };
  return tests_a_count(loop[loop.kind == NodeKind::while_loop ? 0 : 1], "&&", loop) ||
         std::ranges::any_of(nodes_in(loop), leaves) || effects_of(loop).has_atomic;
}

/// A loop that waits for an error to fall below a tolerance may never end with rougher values.
bool may_keep_loop_going(const Node& test, int calls_left = 4) {
  for (const Node* loop = loop_around(test); loop != nullptr; loop = loop_around(*loop)) {
    if (!ends_without_floats(*loop)) return true;
  }
  return calls_left > 0 && std::ranges::any_of(test.function->calls, [&](const Node* call) {
           return may_keep_loop_going(*call, calls_left - 1);
         });
}

bool is_made_of_integers(const Node& node, int depth = 0) {
  constexpr int deepest = 8;
  const auto is_made_so = [&](const Node* part) { return is_made_of_integers(*part, depth + 1); };
  if (is_integer(node.type) || number_of(node)) return true;
  if (depth > deepest) return false;
  if (const Variable* variable = node.variable) {
    // A constant is only where a sum starts.
    const auto gives_it = [&](const Node* first) {
      return !number_of(*first) && is_made_so(first);
    };
    if (variable->declarator != nullptr)
      return std::ranges::any_of(variable->declarator->children, gives_it);
    return variable->parameter && std::ranges::any_of(variable->function->calls, [&](auto* call) {
             return is_made_so(call->children.at(*variable->parameter));
           });
  }
  const bool is_plain = node.kind == NodeKind::cast || node.kind == NodeKind::list ||
                        node.name.starts_with("convert_") ||
                        (node.kind != NodeKind::dereference && is_one_of(node.op, {"+", "-", "*"}));
  return (is_plain || node.op == ".") && std::ranges::all_of(node.children, is_made_so);
}

/// Whether it often has a round value exactly, as x / (float)width has 0.5, or the root of 25
/// has 5.
bool is_often_round(const Node& value) {
  const auto is_made_so = [](const Node* part) { return is_made_of_integers(*part); };
  if (is_one_of(value.op, {"/", "/="}))
    return !number_of(value[0]) && is_made_of_integers(value[0]);
  return is_call_of(value, {"sqrt", "rsqrt", "log", "log2", "log10", "exp2", "exp10", "pow", "powr",
                            "pown", "length", "distance"}) &&
         std::ranges::all_of(value.children, is_made_so);
}

/// Values often meet whole numbers exactly, as x / width meets 1. Then the last digit decides.
Consequence consequence_of_comparing(const Node& node, bool is_round) {
  const Node& test = *node.parent;
  if (!is_comparison(test) || number_of(node)) return Consequence::last_digits;
  if (is_integer(node.type)) {
    const bool bounds_loop = is_loop(statement_of(test)) && !is_one_of(test.op, {"==", "!="});
    return bounds_loop ? Consequence::address : Consequence::last_digits;
  }
  if (may_keep_loop_going(test)) return Consequence::address;
  const Node& other = test[test.children[0] == &node ? 1 : 0];
  const auto constant = number_of(other);
  if (!constant && is_integer((other.kind == NodeKind::cast ? other[0] : other).type))
    return is_loop(statement_of(test)) ? Consequence::address : Consequence::jump;
  if (is_round) return Consequence::jump;
  if (constant == 0.0) return Consequence::last_digits;
  // A greater one is a cutoff that few values meet.
  constexpr double greatest_met = 65536;
  const bool may_tie =
      is_one_of(test.op, {"==", "!="}) ||
      (constant && *constant == std::trunc(*constant) && std::abs(*constant) <= greatest_met);
  return may_tie ? Consequence::jump : Consequence::last_digits;
}

/// A cosine a hair above 1 has no angle, and 1 less its square has no root.
bool may_leave_domain(const Node& argument) {
  const Node* named = argument.variable != nullptr ? only_value_of(*argument.variable) : nullptr;
  const Node& value = named != nullptr ? *named : argument;
  if (is_call_of(*argument.parent, {"sqrt", "rsqrt"})) return is_binary(value, "-");
  return is_call_of(*argument.parent, {"acos", "acospi", "asin", "asinpi", "acosh", "atanh"}) &&
         !is_call_of(value, {"clamp", "min", "max", "fmin", "fmax"});
}

bool makes_a_jump(const Node& node) {
  const Node& parent = *node.parent;
  return is_integer(node.used_as) || is_integer(node.type) || may_leave_domain(node) ||
         (parent.name.starts_with("read_image") && parent.children.back() == &node) ||
         is_call_of(node, {"floor", "ceil", "trunc", "fract", "fmod", "modf", "round", "rint",
                           "remainder", "remquo", "step"});
}

/// What holds a value on its way. A variable stands between all its writes and all its uses.
using Holder = std::variant<const Node*, const Variable*>;
using Holders = std::vector<Holder>;

/// For a helper's pointer, also what its callers pass.
Holders readers_of(const Variable& variable) {
  Holders readers(variable.uses.begin(), variable.uses.end());
  if (readers.empty() || !variable.parameter || !variable.type.element) return readers;
  for (const Node* call : variable.function->calls) {
    if (const Variable* root = root_of((*call)[*variable.parameter])) readers.emplace_back(root);
  }
  return readers;
}

/// What an assignment changes, or a built-in such as sincos.
Holders holders_of_results(const Node& node) {
  const bool is_built_in = node.kind == NodeKind::call && node.callee == nullptr;
  if (node.kind != NodeKind::assignment && !is_built_in) return {};
  const Effects effects = effects_of(node);
  Holders holders(effects.writes.begin(), effects.writes.end());
  for (const Access& store : effects.stores) {
    if (store.root != nullptr && store.space != AddressSpace::global)
      holders.emplace_back(store.root);
  }
  return holders;
}

/// Those whose values are next computed from this one.
Holders readers_of(const Node& node) {
  if (is_integer(node.type) && is_call_of(node, {"clamp"})) return {};
  const Node& parent = *node.parent;
  Holders readers = holders_of_results(node);
  const bool is_first = parent.children[0] == &node;
  const bool only_chooses =
      (parent.kind == NodeKind::conditional && is_first) || is_comparison(parent);
  if (parent.op == "return") {
    readers.insert(readers.end(), node.function->calls.begin(), node.function->calls.end());
  } else if (parent.kind == NodeKind::declarator) {
    readers.emplace_back(parent.variable);
  } else if (parent.callee != nullptr) {
    const std::size_t place = std::ranges::find(parent.children, &node) - parent.children.begin();
    if (place < parent.callee->parameters.size() && !is_atomic_sum(*parent.callee)) {
      const Nodes& uses = parent.callee->parameters[place]->uses;
      readers.insert(readers.end(), uses.begin(), uses.end());
    }
  } else if (!is_statement(parent) && !only_chooses && !(parent.op == "=" && is_first)) {
    readers.emplace_back(&parent);
  }
  return readers;
}

Consequence own_consequence_of(const Holder& holder, bool is_round) {
  if (std::holds_alternative<const Variable*>(holder)) return Consequence::last_digits;
  const Node& node = *std::get<const Node*>(holder);
  if (is_index(node)) return Consequence::address;
  return std::max(
      makes_a_jump(node) ? Consequence::jump : Consequence::last_digits,
      is_number(node.type) ? consequence_of_comparing(node, is_round) : Consequence::last_digits);
}

/// Finds it for all that the value reaches, and keeps that, so no part of a kernel is walked twice.
Consequence worst_consequence_from(const Node& value, bool is_round) {
  const auto kept = [&](const Holder& holder) -> std::optional<Consequence>& {
    const auto all_of = [](auto* held) { return &held->known_consequences; };
    return std::visit(all_of, holder)->at(is_round ? 1 : 0);
  };
  std::map<Holder, Holders> sources;  // by their readers
  Holders waiting{&value};
  while (!waiting.empty()) {
    const Holder holder = waiting.back();
    waiting.pop_back();
    if (kept(holder)) continue;
    kept(holder) = own_consequence_of(holder, is_round);
    if (kept(holder) == Consequence::address) continue;
    for (const Holder& reader : std::visit([](auto* held) { return readers_of(*held); }, holder)) {
      sources[reader].push_back(holder);
      waiting.push_back(reader);
    }
  }
  for (const auto& entry : sources) waiting.push_back(entry.first);
  while (!waiting.empty()) {
    const Holder reader = waiting.back();
    waiting.pop_back();
    for (const Holder& source : sources[reader]) {
      if (kept(source) >= kept(reader)) continue;
      kept(source) = kept(reader);
      waiting.push_back(source);
    }
  }
  return kept(&value).value_or(Consequence::address);
}

/// All that an edit of the node changes, since a macro may use its argument twice.
Nodes nodes_with_text_of(const Node& node) {
  if (node.origin != Origin::repeated) return {&node};
  Nodes twins = nodes_in(*node.function->body);
  std::erase_if(twins, [&](const Node* other) {
    return other->kind != node.kind || !contains(other->range, node.range) ||
           !contains(node.range, other->range);
  });
  return twins;
}

}  // namespace

Consequence consequence_of_rounding(const Node& value) {
  Consequence worst = Consequence::last_digits;
  const bool is_round = is_often_round(value);
  for (const Node* twin : nodes_with_text_of(value))
    worst = std::max(worst, worst_consequence_from(*twin, is_round));
  return worst;
}

bool may_be_approximated(const Node& call) {
  return consequence_of_rounding(call) <
         (is_often_round(call) ? Consequence::jump : Consequence::address);
}

bool is_divided_exactly(const Type& type, const std::string& options) {
  return is_double(type) || options.find("-cl-fp32-correctly-rounded") != std::string::npos;
}

bool names_non_finite_values(const Source& source) {
  const auto names_one = [](const std::vector<std::string_view>& tokens) {
    return std::ranges::any_of(tokens, [](std::string_view token) {
      return is_one_of(token, {"INFINITY", "NAN", "HUGE_VAL", "HUGE_VALF", "isfinite", "isinf",
                               "isnan", "isordered", "isunordered"});
    });
  };
  const auto file_names_one = [&](const SourceFile& file) {
    return names_one(file.tokens) || std::ranges::any_of(directives_in(file.text), names_one);
  };
  const auto is_one = [](const Node& node) {
    return (node.real && !std::isfinite(*node.real)) || is_call_of(node, {"nan"}) ||
           (is_comparison(node) && is_floating(node[0].type) && !node[0].real &&
            is_same_expression(node[0], node[1]));
  };
  return std::ranges::any_of(source.files, file_names_one) ||
         std::ranges::any_of(source.functions, [&](const Function& function) {
           return std::ranges::any_of(nodes_in(*function.body),
                                      [&](const Node* node) { return is_one(*node); });
         });
}

bool is_steered_by_rounding(const Source& source) {
  const auto steers = [](const Node* node) {
    if (node->kind == NodeKind::other) return true;
    if (is_comparison(*node)) return is_floating((*node)[0].used_as) && is_loop(*node->parent);
    const bool computes = node->kind == NodeKind::binary || node->kind == NodeKind::call ||
                          (node->kind == NodeKind::assignment && node->op != "=");
    return computes && is_floating(node->type) &&
           consequence_of_rounding(*node) == Consequence::address;
  };
  return std::ranges::any_of(source.functions, [&](const Function& function) {
    return function.range.file != nullptr && std::ranges::any_of(nodes_in(*function.body), steers);
  });
}

}  // namespace clcompare::rewrite
