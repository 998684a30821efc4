#include "rewrite/replacements.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "rewrite/adding.hpp"
#include "rewrite/helpers.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

std::string definition_of(const Helper& helper, const std::string& name, const Function& model) {
  const bool has_own_line = line_of(model.body->range) > line_of(token_before(model.body->range));
  std::string text = fmt::format("{} {}({}){}{{\n", helper.result.name, name, helper.parameters,
                                 has_own_line ? "\n" : " ");
  for (const std::string& line : helper.statements) text += "\t" + line + "\n";
  return text + "}";
}

}  // namespace

void Replacements::add_edits_in(const Node& node, Edits& edits) const {
  const auto found = replaced_.find(&node);
  if (found == replaced_.end()) {
    for (const Node* child : node.children) add_edits_in(*child, edits);
    return;
  }
  // The other nodes with that text may need parentheses.
  const bool is_shared = node.origin == Origin::repeated;
  const Edit edit = is_shared
                        ? rewrite::replace(node.range, as_operand(found->second, Binding::primary))
                        : rewrite::replace(node, found->second);
  const auto is_same = [&](const Edit& other) {
    return other.offset == edit.offset && other.file == edit.file;
  };
  if (std::ranges::none_of(edits, is_same)) edits.push_back(edit);
}

Code Replacements::code_of(const Node& node) const {
  if (const auto found = replaced_.find(&node); found != replaced_.end()) return found->second;
  Edits edits;
  add_edits_in(node, edits);
  return {edited_text(node.range, edits), rewrite::code_of(node).binding};
}

Code Replacements::code_as(const Node& node, const Type& type) const {
  Code code = code_of(node);
  if (is_same_number_type(node.type, type)) return code;
  // A cast of (a, b) to a vector would be a literal, which takes what follows it too.
  if (type.lanes > 1) return {fmt::format("(({})({}))", built_in_name(type), code.text)};
  return {fmt::format("({}){}", type.name, as_operand(code, Binding::prefix)), Binding::prefix};
}

std::optional<Code> Replacements::repeatable(const Node& node, const Type& type) const {
  constexpr std::size_t longest = 24;
  const auto is_call = [](const Node* inner) { return inner->kind == NodeKind::call; };
  const Code code = code_as(node, type);
  if (code.text.size() > longest || !is_pure(node) || std::ranges::any_of(nodes_in(node), is_call))
    return std::nullopt;
  return code;
}

std::string Replacements::define(const Helper& helper, const Node& user) {
  const Function& function = *user.function;
  const auto is_macro = [&](const char* name) { return source_.macros.contains(name); };
  if (!can_add_to(function) || std::ranges::any_of(Helper::names, is_macro)) return "";
  // Each function gets its own, since an #if may leave the other out.
  std::string& name = defined_[{&function, definition_of(helper, helper.name, function)}];
  if (!name.empty()) return name;
  name = names_.take(helper.name);
  definitions_.push_back(add_above(function, definition_of(helper, name, function)));
  return name;
}

void Replacements::multiply(const Node& division, const Code& factor) {
  const bool assigns = division.kind == NodeKind::assignment;
  const std::string op = assigns ? "*=" : "*";
  const Range gap{division.range.file, division[0].outer.end, division[1].outer.begin};
  std::string middle = " " + op + " ";
  if (gap.begin < gap.end && contains(division.range, gap) && tokens_in(gap).size() == 1)
    middle = edited_text(gap, {rewrite::replace(token_after(division[0].outer), op)});
  replace(division, {as_operand(code_of(division[0]), Binding::product) + middle +
                         as_operand(factor, assigns ? Binding::assignment : Binding::prefix),
                     assigns ? Binding::assignment : Binding::product});
}

void Replacements::replace(const Node& node, const Code& code) {
  if (has_directives(node.range)) return;
  replaced_[&node] = code;
  order_.push_back(&node);
}

Rewrite Replacements::finish(Rewrite rewrite) const {
  std::vector<const Function*> functions;
  for (const Node* node : order_) {
    add_lines(rewrite, *node);
    if (std::ranges::count(functions, node->function) == 0) functions.push_back(node->function);
  }
  for (const Function* function : functions) add_edits_in(*function->body, rewrite.edits);
  add_edits(rewrite, definitions_);
  return rewrite;
}

Nodes innermost_first(const Kernel& kernel) { return {kernel.nodes.rbegin(), kernel.nodes.rend()}; }

Code call_of(const std::string& function, const std::vector<Code>& arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Code& argument : arguments) texts.push_back(as_operand(argument, Binding::assignment));
  return {fmt::format("{}({})", function, join(texts))};
}

Code operation(const Code& left, const std::string& op, const Code& right) {
  const bool is_sum = op == "+" || op == "-";
  const Binding own = is_sum ? Binding::sum : Binding::product;
  return {fmt::format("{} {} {}", as_operand(left, own), op,
                      as_operand(right, is_sum ? Binding::product : Binding::prefix)),
          own};
}

bool is_only_spelling_of(const Kernel& kernel, const Node& node,
                         const std::set<const Node*>& edited) {
  // No copy of a helper would spare its other callers a change to a macro.
  const auto may_change = [&](const Node& other) {
    return edited.contains(&other) && (contains(other.function->range, other.spelling) ||
                                       !is_shared_helper(kernel, *other.function));
  };
  return node.spelling.file != nullptr &&
         std::ranges::all_of(kernel.source.nodes, [&](const Node& other) {
           return !contains(node.spelling, other.spelling) || may_change(other);
         });
}

}  // namespace clcompare::rewrite
