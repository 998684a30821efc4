#include "rewrite/reading/expressions.hpp"

#include <algorithm>

#include "rewrite/reading/types.hpp"
#include "rewrite/walking.hpp"

namespace clcompare::rewrite {
namespace {

bool begin_together(CXCursor a, CXCursor b) {
  return CLANG(equalLocations)(CLANG(getRangeStart)(CLANG(getCursorExtent)(a)),
                               CLANG(getRangeStart)(CLANG(getCursorExtent)(b))) != 0;
}

void evaluate(CXCursor cursor, Node& node) {
  const auto is_known = [](const Node* child) { return child->integer || child->real; };
  if (!is_number(node.type) || node.type.lanes > 1 || !std::ranges::all_of(node.children, is_known))
    return;
  CXEvalResult result = CLANG(Cursor_Evaluate)(cursor);
  if (result == nullptr) return;
  const CXEvalResultKind kind = CLANG(EvalResult_getKind)(result);
  if (kind == CXEval_Int) node.integer = CLANG(EvalResult_getAsLongLong)(result);
  if (kind == CXEval_Float) node.real = CLANG(EvalResult_getAsDouble)(result);
  CLANG(EvalResult_dispose)(result);
}

/// Releases of Clang differ in whether a computed value keeps its operands' typedef. Here it does.
void name_computed_type(Node& node) {
  const bool is_computed = node.kind == NodeKind::binary || node.kind == NodeKind::unary ||
                           node.kind == NodeKind::conditional ||
                           (node.kind == NodeKind::call && node.callee == nullptr);
  if (!is_computed || !is_number(node.type)) return;
  node.type.name = built_in_name(node.type);
  for (const Node* child : node.children) {
    if (!is_same_number_type(child->type, node.type) || child->type.name == node.type.name)
      continue;
    node.type.name = child->type.name;
    break;
  }
  node.used_as = node.type;
}

void read_list(OpenBody& body, Node& node, std::span<const CXCursor> elements,
               std::string_view end) {
  for (const CXCursor& element : elements) {
    if (!node.children.empty()) body.expect(",");
    adopt(node, read_expression(body, element));
  }
  body.expect(end);
}

void read_call(OpenBody& body, Node& node, CXCursor cursor, const std::vector<CXCursor>& parts) {
  const CXCursor called = CLANG(getCursorReferenced)(cursor);
  if (called.kind != CXCursor_FunctionDecl) throw NotUnderstood();
  node.kind = NodeKind::call;
  node.name = take_string(CLANG(getCursorSpelling)(called));
  if (Function* callee = body.declarations.find_function(called)) {
    node.callee = callee;
    body.calls.emplace_back(&node, callee);
  }
  if (body.peek() == "(") {
    body.skip_parentheses();
  } else {
    body.expect(node.name);
  }
  body.expect("(");
  read_list(body, node, std::span(parts).subspan(1), ")");
}

void read_unary(OpenBody& body, Node& node, CXCursor operand) {
  node.is_postfix = !is_one_of(body.peek(), {"+", "-", "!", "~", "*", "&", "++", "--"});
  if (!node.is_postfix) node.op = body.take();
  adopt(node, read_expression(body, operand));
  if (node.is_postfix) node.op = body.take();
  node.kind = is_one_of(node.op, {"++", "--"}) ? NodeKind::increment
              : node.op == "*"                 ? NodeKind::dereference
              : node.op == "&"                 ? NodeKind::address
                                               : NodeKind::unary;
  if (node.is_postfix && node.kind != NodeKind::increment) throw NotUnderstood();
}

void read_member(OpenBody& body, Node& node, Node& base) {
  node.kind = NodeKind::member;
  adopt(node, base);
  node.op = body.take();
  node.name = body.take();
  if (node.op != "." && node.op != "->") throw NotUnderstood();
}

void read_name(OpenBody& body, Node& node, CXCursor cursor) {
  const CXCursor named = CLANG(getCursorReferenced)(cursor);
  node.name = take_string(CLANG(getCursorSpelling)(named));
  body.expect(node.name);
  if (named.kind == CXCursor_EnumConstantDecl) node.kind = NodeKind::literal;
  if (named.kind != CXCursor_VarDecl && named.kind != CXCursor_ParmDecl) return;
  node.kind = NodeKind::variable;
  body.refer(node, body.declarations.variable(named));
}

/// Also reads the like of it, such as vec_step.
void read_sizeof(OpenBody& body, Node& node, const std::vector<CXCursor>& parts) {
  node.kind = NodeKind::literal;
  node.name = body.take();
  const std::size_t first = body.next;
  if (body.peek() == "(") {
    body.skip_parentheses();
  } else {
    read_expression(body, parts.at(0));
  }
  node.measured_words.assign(body.tokens.begin() + first, body.tokens.begin() + body.next);
}

void read_by_kind(OpenBody& body, Node& node, CXCursor cursor, const std::vector<CXCursor>& parts) {
  switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_StringLiteral:
      node.kind = NodeKind::literal;
      body.take();
      return;
    case CXCursor_UnaryExpr:
      return read_sizeof(body, node, parts);
    case CXCursor_DeclRefExpr:
      return read_name(body, node, cursor);
    case CXCursor_CallExpr:
      return read_call(body, node, cursor, parts);
    case CXCursor_UnaryOperator:
      return read_unary(body, node, parts.at(0));
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
      adopt(node, read_expression(body, parts.at(0)));
      node.op = body.take();
      node.kind = node.op == "=" || cursor.kind == CXCursor_CompoundAssignOperator
                      ? NodeKind::assignment
                      : NodeKind::binary;
      return adopt(node, read_expression(body, parts.at(1)));
    case CXCursor_ConditionalOperator:
      node.kind = NodeKind::conditional;
      adopt(node, read_expression(body, parts.at(0)));
      body.expect("?");
      adopt(node, read_expression(body, parts.at(1)));
      body.expect(":");
      return adopt(node, read_expression(body, parts.at(2)));
    case CXCursor_ArraySubscriptExpr:
      adopt(node, read_expression(body, parts.at(0)));
      body.expect("[");
      adopt(node, read_expression(body, parts.at(1)));
      if (!node[1].type.element) node.kind = NodeKind::subscript;  // but not 2[a]
      return body.expect("]");
    case CXCursor_MemberRefExpr:
      return read_member(body, node, read_expression(body, parts.at(0)));
    case CXCursor_CStyleCastExpr:
      node.kind = NodeKind::cast;
      body.skip_parentheses();
      return adopt(node, read_expression(body, parts.at(parts.size() - 1)));
    case CXCursor_CompoundLiteralExpr:
      body.skip_parentheses();
      return read_by_kind(body, node, parts.at(parts.size() - 1), code_in(parts.back()));
    case CXCursor_InitListExpr:
      node.kind = NodeKind::list;
      body.expect("{");
      return read_list(body, node, parts, "}");
    case CXCursor_StmtExpr:
      return body.skip_parentheses();
    default:
      if (!body.take_if("__builtin_astype")) throw NotUnderstood();
      node.kind = NodeKind::call;
      node.name = "as_" + built_in_name(node.type);
      body.expect("(");
      adopt(node, read_expression(body, parts.at(0)));
      body.skip_to({")"});
      body.take();
  }
}

/// libclang leaves both implicit conversions and swizzles unexposed.
bool is_at_swizzle(const OpenBody& body, const Node& base, const Type& type) {
  if (body.peek() != "." && body.peek() != "->") return false;
  const Type& vector = body.peek() == "->" && base.type.element ? *base.type.element : base.type;
  if (vector.lanes == 1 || !is_number(type)) return false;
  const std::string_view name = body.tokens[body.next + 1];
  if (is_one_of(name, {"lo", "hi", "even", "odd"})) return type.lanes == (vector.lanes + 1) / 2;
  return type.lanes == std::ssize(name) - (name.starts_with('s') || name.starts_with('S') ? 1 : 0);
}

}  // namespace

Node& read_expression(OpenBody& body, CXCursor cursor) {
  const std::size_t first = body.next;
  const auto parts = code_in(cursor);
  const auto add_extent = [&](Node& node, bool is_parentheses) -> Node& {
    body.extents.push_back(
        {&node, CLANG(getCursorExtent)(cursor), first, body.next - 1, is_parentheses});
    return node;
  };
  if (cursor.kind == CXCursor_ParenExpr) {
    body.expect("(");
    Node& inner = read_expression(body, parts.at(0));
    body.expect(")");
    return add_extent(inner, true);
  }
  const Type type = read_type(CLANG(getCursorType)(cursor));
  const bool is_unexposed = cursor.kind == CXCursor_UnexposedExpr && !parts.empty();
  Node* base = nullptr;
  if (is_unexposed && parts.size() == 1 && begin_together(cursor, parts[0])) {
    base = &read_expression(body, parts[0]);
    if (!is_at_swizzle(body, *base, type)) {
      base->used_as = type;
      return *base;
    }
  } else if (is_unexposed && (body.peek() == "." || body.peek() == "[")) {  // as in {.x = 1}
    body.skip_to({"="});
    body.take();
    return read_expression(body, parts.back());
  }
  Node& node = body.new_node(NodeKind::other);
  node.type = node.used_as = type;
  if (base != nullptr) {
    read_member(body, node, *base);
  } else {
    read_by_kind(body, node, cursor, parts);
  }
  name_computed_type(node);
  if (node.kind != NodeKind::other) evaluate(cursor, node);
  return add_extent(node, false);
}

}  // namespace clcompare::rewrite
