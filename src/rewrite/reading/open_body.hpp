#pragma once

#include <exception>
#include <span>
#include <vector>

#include "rewrite/reading/declarations.hpp"

namespace clcompare::rewrite {

/// The cursors and the tokens have parted.
struct NotUnderstood : std::exception {};

/// A function's body while it is read. Its nodes are linked to their variables and functions only
/// once all were understood.
struct OpenBody {
  std::span<const std::string_view> tokens;
  const Function& function;
  Source& source;
  Declarations& declarations;
  std::size_t next = 0;  ///< of the tokens
  std::vector<Extent> extents;
  std::vector<std::pair<Node*, CXSourceRange>> hints;
  std::vector<std::pair<Node*, Variable*>> variables;
  std::vector<std::pair<const Node*, Function*>> calls;

  std::string_view peek() const;
  std::string_view take();
  bool take_if(std::string_view token);
  void expect(std::string_view token);

  /// Passes over brackets whole.
  void skip_to(std::initializer_list<std::string_view> ends);
  void skip_parentheses();

  Node& new_node(NodeKind kind);
  void refer(Node& node, Variable& variable);
};

void adopt(Node& parent, Node& child);

/// The children that are expressions or statements.
std::vector<CXCursor> code_in(CXCursor cursor);

}  // namespace clcompare::rewrite
