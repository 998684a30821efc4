#include "rewrite/walking.hpp"

#include <algorithm>
#include <cmath>

#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

void add_nodes(const Node& node, Nodes& nodes) {
  nodes.push_back(&node);
  for (const Node* child : node.children) add_nodes(*child, nodes);
}

const Variable* declared_by(const Node& node, const std::string& name) {
  if (node.kind == NodeKind::declarator && node.name == name) return node.variable;
  if (node.kind != NodeKind::declaration) return nullptr;
  const auto found = std::ranges::find(node.children, name, &Node::name);
  return found == node.children.end() ? nullptr : (*found)->variable;
}

/// WIDTH and HEIGHT may have one value today, and two tomorrow.
bool are_named_apart(const Node& a, const Node& b) {
  const bool is_hidden = a.origin == Origin::macro;
  if (a.range.file == nullptr || b.range.file == nullptr ||
      is_hidden != (b.origin == Origin::macro))
    return false;
  const auto names_in = [&](const Node& constant) {
    std::vector<std::string_view> names;
    for (const std::string_view token : tokens_in(constant.range)) {
      if (!is_number_token(token) && token != "(" && token != ")") names.push_back(token);
      if (is_hidden) break;
    }
    return names;
  };
  return names_in(a) != names_in(b);
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_number(const Type& type) { return is_integer(type) || is_floating(type); }
bool is_integer(const Type& type) { return type.kind == TypeKind::integer; }
bool is_floating(const Type& type) { return type.kind == TypeKind::floating; }
bool is_float(const Type& type) { return is_floating(type) && type.bits == 32; }
bool is_double(const Type& type) { return is_floating(type) && type.bits == 64; }

bool is_same_number_type(const Type& a, const Type& b) {
  return is_number(a) && a.kind == b.kind && a.bits == b.bits && a.lanes == b.lanes &&
         a.is_signed == b.is_signed;
}

std::string built_in_name(const Type& type) {
  if (type.bits == 1) return "bool";
  std::string name = type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
  if (is_integer(type)) {
    name = type.is_signed ? "" : "u";
    name += type.bits == 8 ? "char" : type.bits == 16 ? "short" : type.bits == 32 ? "int" : "long";
  }
  return type.lanes == 1 ? name : name + std::to_string(type.lanes);
}

bool is_statement(const Node& node) { return node.kind >= NodeKind::empty; }

bool is_loop(const Node& node) {
  return node.kind == NodeKind::for_loop || node.kind == NodeKind::while_loop ||
         node.kind == NodeKind::do_loop;
}

bool is_binary(const Node& node, std::string_view op) {
  return node.kind == NodeKind::binary && node.op == op;
}

bool is_comparison(const Node& node) {
  return node.kind == NodeKind::binary && is_one_of(node.op, {"<", "<=", ">", ">=", "==", "!="});
}

bool is_call_of(const Node& node, std::initializer_list<std::string_view> names) {
  return node.kind == NodeKind::call && node.callee == nullptr && is_one_of(node.name, names);
}

std::optional<double> number_of(const Node& node) {
  if (node.integer && !node.type.is_signed)
    return static_cast<double>(static_cast<std::uint64_t>(*node.integer));
  if (node.integer) return static_cast<double>(*node.integer);
  if (node.kind == NodeKind::cast && node.type.lanes > 1 && is_floating(node.type))
    return number_of(node[0]);
  return node.real;
}

Nodes nodes_in(const Node& node) {
  Nodes nodes;
  add_nodes(node, nodes);
  return nodes;
}

std::vector<const Function*> functions_from(const Function& function) {
  std::vector<const Function*> functions{&function};
  for (std::size_t i = 0; i < functions.size(); ++i) {
    for (const Node* node : nodes_in(*functions[i]->body)) {
      if (node->callee != nullptr && std::ranges::count(functions, node->callee) == 0)
        functions.push_back(node->callee);
    }
  }
  return functions;
}

bool has_goto(const Function& function) {
  return std::ranges::count(nodes_in(*function.body), "goto", &Node::op) > 0;
}

bool contains(const Node& outer, const Node& inner) {
  const Node* node = &inner;
  while (node != nullptr && node != &outer) node = node->parent;
  return node != nullptr;
}

bool contains(const Range& outer, const Range& inner) {
  return outer.file != nullptr && outer.file == inner.file && outer.begin <= inner.begin &&
         inner.end <= outer.end;
}

const Node& statement_of(const Node& node) {
  return is_statement(node) || node.parent == nullptr ? node : statement_of(*node.parent);
}

const Node* loop_around(const Node& node) {
  const Node* parent = node.parent;
  if (parent == nullptr) return nullptr;
  const bool is_start = parent->kind == NodeKind::for_loop && &node == parent->children[0];
  return is_loop(*parent) && !is_start ? parent : loop_around(*parent);
}

const Node& body_of(const Node& loop) {
  return loop.kind == NodeKind::do_loop ? loop[0] : *loop.children.back();
}

Nodes statements_of(const Node& statement) {
  return statement.kind == NodeKind::block ? statement.children : Nodes{&statement};
}

bool is_same_expression(const Node& a, const Node& b) {
  if (is_number(a.type) && !is_same_number_type(a.type, b.type)) return false;
  if (a.integer || a.real) {
    return a.integer == b.integer && a.real == b.real && !are_named_apart(a, b) &&
           std::signbit(a.real.value_or(0)) == std::signbit(b.real.value_or(0));
  }
  const bool is_opaque = a.kind == NodeKind::other || a.kind == NodeKind::literal;
  const bool casts_pointer = a.kind == NodeKind::cast && a.type.element;
  if (is_opaque ||
      (casts_pointer && (!b.type.element || a.type.element->name != b.type.element->name)))
    return false;
  return a.kind == b.kind && a.op == b.op && a.name == b.name && a.variable == b.variable &&
         a.callee == b.callee && a.is_postfix == b.is_postfix &&
         std::ranges::equal(a.children, b.children, [](const Node* one, const Node* other) {
           return is_same_expression(*one, *other);
         });
}

bool is_visible_at(const Variable& variable, const Node& place) {
  for (const Node* node = &place; node->parent != nullptr; node = node->parent) {
    const Variable* nearest = nullptr;
    for (const Node* earlier : node->parent->children) {
      if (earlier == node) break;
      if (const Variable* declared = declared_by(*earlier, variable.name)) nearest = declared;
    }
    if (nearest != nullptr) return nearest == &variable;
  }
  const auto& parameters = place.function->parameters;
  const auto parameter = std::ranges::find(parameters, variable.name, &Variable::name);
  return parameter != parameters.end() ? *parameter == &variable : variable.function == nullptr;
}

}  // namespace clcompare::rewrite
