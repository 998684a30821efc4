#include "rewrite/reading/open_body.hpp"

#include "rewrite/walking.hpp"

namespace clcompare::rewrite {

std::string_view OpenBody::peek() const { return next < tokens.size() ? tokens[next] : ""; }

std::string_view OpenBody::take() {
  if (peek().empty()) throw NotUnderstood();
  return tokens[next++];
}

bool OpenBody::take_if(std::string_view token) { return peek() == token && !take().empty(); }

void OpenBody::expect(std::string_view token) {
  if (take() != token) throw NotUnderstood();
}

void OpenBody::skip_to(std::initializer_list<std::string_view> ends) {
  for (int depth = 0; depth > 0 || !is_one_of(peek(), ends);) {
    const auto token = take();
    if (is_one_of(token, {"(", "[", "{"})) ++depth;
    if (is_one_of(token, {")", "]", "}"})) --depth;
  }
}

void OpenBody::skip_parentheses() {
  expect("(");
  skip_to({")"});
  take();
}

Node& OpenBody::new_node(NodeKind kind) {
  return source.nodes.emplace_back(Node{.kind = kind, .function = &function});
}

void OpenBody::refer(Node& node, Variable& variable) {
  node.variable = &variable;
  node.name = variable.name;
  variables.emplace_back(&node, &variable);
}

void adopt(Node& parent, Node& child) {
  parent.children.push_back(&child);
  child.parent = &parent;
}

std::vector<CXCursor> code_in(CXCursor cursor) {
  auto children = children_of(cursor);
  std::erase_if(children, [](CXCursor child) {
    return CLANG(isExpression)(child.kind) == 0 && CLANG(isStatement)(child.kind) == 0;
  });
  return children;
}

}  // namespace clcompare::rewrite
