#include "rewrite/reading/body_reader.hpp"

#include <algorithm>
#include <stdexcept>

#include "rewrite/reading/expressions.hpp"
#include "rewrite/tokens.hpp"

namespace clcompare::rewrite {
namespace {

Node& read_statement(OpenBody& body, CXCursor cursor);

Node& read_in_parentheses(OpenBody& body, CXCursor cursor) {
  body.expect("(");
  Node& node = read_expression(body, cursor);
  body.expect(")");
  return node;
}

void read_declaration(OpenBody& body, Node& node, CXCursor cursor) {
  node.kind = NodeKind::declaration;
  for (const CXCursor& declared : children_of(cursor)) {
    if (declared.kind != CXCursor_VarDecl) continue;
    if (!node.children.empty()) body.expect(",");
    Node& declarator = body.new_node(NodeKind::declarator);
    adopt(node, declarator);
    Variable& variable = body.declarations.variable(declared);
    variable.function = &body.function;
    declarator.type = declarator.used_as = variable.type;
    body.refer(declarator, variable);
    body.skip_to({"=", ",", ";"});
    if (body.take_if("="))
      adopt(declarator, read_expression(body, CLANG(Cursor_getVarDeclInitializer)(declared)));
  }
  body.skip_to({";"});
  body.take();
}

void read_for(OpenBody& body, Node& node, const std::vector<CXCursor>& parts) {
  node.kind = NodeKind::for_loop;
  std::size_t part = 0;
  body.expect("(");
  adopt(node, body.take_if(";") ? body.new_node(NodeKind::empty)
                                : read_statement(body, parts.at(part++)));
  for (const std::string_view end : {";", ")"}) {
    adopt(node, body.peek() == end ? body.new_node(NodeKind::empty)
                                   : read_expression(body, parts.at(part++)));
    body.expect(end);
  }
  adopt(node, read_statement(body, parts.at(part)));
}

/// Of one that starts with a keyword or a label.
void read_control(OpenBody& body, Node& node, CXCursor cursor, const std::vector<CXCursor>& parts) {
  node.op = body.take();
  switch (cursor.kind) {
    case CXCursor_ForStmt:
      return read_for(body, node, parts);
    case CXCursor_IfStmt:
      node.kind = NodeKind::if_statement;
      adopt(node, read_in_parentheses(body, parts.at(0)));
      adopt(node, read_statement(body, parts.at(1)));
      if (parts.size() == 2) return;
      body.expect("else");
      return adopt(node, read_statement(body, parts.at(2)));
    case CXCursor_WhileStmt:
    case CXCursor_SwitchStmt:
      node.kind = node.op == "while" ? NodeKind::while_loop : NodeKind::switch_statement;
      adopt(node, read_in_parentheses(body, parts.at(0)));
      return adopt(node, read_statement(body, parts.at(1)));
    case CXCursor_DoStmt:
      node.kind = NodeKind::do_loop;
      adopt(node, read_statement(body, parts.at(0)));
      body.expect("while");
      adopt(node, read_in_parentheses(body, parts.at(1)));
      return body.expect(";");
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
      node.kind = NodeKind::label;
      if (cursor.kind == CXCursor_CaseStmt) read_expression(body, parts.at(0));
      body.expect(":");
      return adopt(node, read_statement(body, parts.at(parts.size() - 1)));
    case CXCursor_ReturnStmt:
      if (!parts.empty()) adopt(node, read_expression(body, parts[0]));
      [[fallthrough]];
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_GotoStmt:
      node.kind = NodeKind::jump;
      [[fallthrough]];
    case CXCursor_GCCAsmStmt:
      body.skip_to({";"});
      return body.expect(";");
    default:
      throw NotUnderstood();
  }
}

Node& read_statement(OpenBody& body, CXCursor cursor) {
  const std::size_t first = body.next;
  const auto parts = code_in(cursor);
  if (cursor.kind == CXCursor_UnexposedStmt && !parts.empty()) {
    Node& hinted = read_statement(body, parts.back());
    body.hints.emplace_back(&hinted, CLANG(getCursorExtent)(cursor));
    return hinted;
  }
  Node& node = body.new_node(NodeKind::other);
  if (CLANG(isExpression)(cursor.kind) != 0) {
    node.kind = NodeKind::expression_statement;
    adopt(node, read_expression(body, cursor));
    body.expect(";");
  } else if (cursor.kind == CXCursor_CompoundStmt) {
    node.kind = NodeKind::block;
    body.expect("{");
    for (const CXCursor& part : parts) adopt(node, read_statement(body, part));
    body.expect("}");
  } else if (cursor.kind == CXCursor_NullStmt) {
    node.kind = NodeKind::empty;
    body.expect(";");
  } else if (cursor.kind == CXCursor_DeclStmt) {
    read_declaration(body, node, cursor);
  } else {
    read_control(body, node, cursor, parts);
  }
  const std::size_t last =
      body.next - (body.next > first + 1 && body.tokens[body.next - 1] == ";" ? 2 : 1);
  body.extents.push_back({&node, CLANG(getCursorExtent)(cursor), first, last});
  return node;
}

void add_hint(Node& loop, const Range& hinted) {
  loop.has_hint = true;
  if (hinted.file == nullptr || hinted.file != loop.outer.file) return;
  const std::string& text = hinted.file->text;
  // The first of several pragmas may lie before the hint's range, but after the last token.
  const std::size_t begin = std::min(hinted.begin, loop.outer.begin);
  const Range before = token_before({hinted.file, begin, begin});
  loop.outer.begin = std::min(begin, text.find('#', before.end));
}

void link_to_variable(Node& node, Variable& variable) {
  if (node.kind != NodeKind::declarator) {
    variable.uses.push_back(&node);
    return;
  }
  variable.declarator = &node;
  node.range = node.outer = node.parent->range;
  if (node.parent->origin == Origin::macro || variable.range.file == nullptr) return;
  node.origin = Origin::file;
  node.range = node.outer = {variable.range.file, variable.name_range.begin, variable.range.end};
}

const Node& read_whole(OpenBody& body, CXCursor cursor, const Placer& placer) {
  body.skip_to({"{"});
  const Node& block = read_statement(body, cursor);
  placer.place_nodes(body.extents, body.tokens);
  for (const auto& [loop, hint] : body.hints) add_hint(*loop, placer.range_of(hint));
  for (const auto& [node, variable] : body.variables) link_to_variable(*node, *variable);
  for (const auto& [node, callee] : body.calls) callee->calls.push_back(node);
  return block;
}

std::vector<std::string_view> without_attributes(const std::vector<std::string_view>& tokens) {
  std::vector<std::string_view> kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != "__attribute__") {
      kept.push_back(tokens[i]);
      continue;
    }
    for (int depth = 0; ++i < tokens.size();) {
      if (tokens[i] == "(") ++depth;
      if (tokens[i] == ")" && --depth == 0) break;
    }
  }
  kept.emplace_back();  // Each token of the body then has one after it.
  return kept;
}

}  // namespace

void read_body(CXCursor definition, Function& function, Source& source, Declarations& declarations,
               const Placer& placer) {
  const std::string printed = take_string(CLANG(getCursorPrettyPrinted)(definition, nullptr));
  const auto tokens = compiler_tokens(printed);
  for (auto token = tokens.begin(); token != tokens.end() && *token != "{"; ++token) {
    if (*token == "kernel" || *token == "__kernel") function.is_kernel = true;
    if (token->starts_with("reqd_") || token->starts_with("intel_reqd_"))
      function.requires_group_size = true;
  }
  const auto parts = code_in(definition);
  const auto plain = without_attributes(tokens);
  OpenBody body{plain, function, source, declarations};
  try {
    function.body = &read_whole(body, parts.at(parts.size() - 1), placer);
  } catch (const NotUnderstood&) {
    return;
  } catch (const std::out_of_range&) {
    return;
  }
}

}  // namespace clcompare::rewrite
