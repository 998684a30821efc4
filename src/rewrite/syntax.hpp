#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// A program's syntax tree, with its macros expanded. Parentheses and implicit conversions have no
// nodes: see Node::outer and Node::used_as.

namespace clcompare::rewrite {

struct SourceFile {
  std::string name;                      ///< as an Edit has it
  std::string text;                      ///< with Unix line ends
  std::vector<std::string_view> tokens;  ///< of `text`, less comments and directives
};

struct Range {
  const SourceFile* file = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
};

enum class AddressSpace { private_memory, global, local, constant, generic };
enum class TypeKind { other, integer, floating, pointer, array, record, image };

struct Type {
  TypeKind kind = TypeKind::other;  ///< of a vector, that of its elements
  int bits = 0;                     ///< of one number; 1 for bool
  int lanes = 1;
  bool is_signed = false;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  bool is_union = false;
  AddressSpace space = AddressSpace::private_memory;  ///< a pointer's target has `element->space`
  std::int64_t bytes = 0;
  std::int64_t alignment = 0;
  std::int64_t count = 0;               ///< of an array's elements
  std::shared_ptr<const Type> element;  ///< of a pointer or an array
  std::string name;  ///< of a number or a record, with no qualifiers: "uint4", or its typedef
};

/// The comments list a node's children.
enum class NodeKind {
  literal,      ///< also an enumerator, a string and sizeof
  variable,     ///< a use of one
  call,         ///< the arguments
  unary,        ///< operand, of + - ! ~
  dereference,  ///< pointer
  address,      ///< operand
  increment,    ///< operand, of ++ or --
  binary,       ///< left, right; also of && || and the comma
  assignment,   ///< target, value; also of += and the like
  conditional,  ///< condition, one value, the other
  subscript,    ///< base, index
  member,       ///< base, of . or ->; also a vector's .xy
  cast,         ///< operand; also (float4)(x)
  list,         ///< the elements of (float2)(x, y) or {x, y}
  declarator,   ///< the first value, if it has one. Its range starts at the variable's name
  other,        ///< code that was not understood, and may do anything

  // Statements, whose ranges take in their semicolons.
  empty,                 ///< also a missing part of a `for`, which has no text
  block,                 ///< the statements
  declaration,           ///< the declarators
  expression_statement,  ///< the expression
  if_statement,          ///< condition, branch, and perhaps the other branch
  for_loop,              ///< start (a statement), condition, step, body
  while_loop,            ///< condition, body
  do_loop,               ///< body, condition
  switch_statement,      ///< value, body
  label,                 ///< statement; `op` is "case", "default" or the label's name
  jump,                  ///< the returned value, if any; `op` is "return", "break" and so on
};

/// Where a node is written.
enum class Origin {
  file,      ///< its range is its text, and nothing more. That text may use macros
  argument,  ///< the same, but within a macro's argument
  repeated,  ///< its range is its text, and that of another node too, as in MAX(x, y)
  macro,     ///< it has no text of its own. Its range is that of the macro's use, if any
};

struct Node;
struct Function;
struct Effects;
enum class Consequence;

/// What consequence_of_rounding keeps: for most values, and for those that are often round.
using KnownConsequences = std::array<std::optional<Consequence>, 2>;

struct Variable {
  std::string name;
  Type type;
  const Function* function = nullptr;    ///< null at program scope
  std::optional<std::size_t> parameter;  ///< its place among its function's
  const Node* declarator = nullptr;      ///< of one that is declared in a body
  std::vector<const Node*> uses;

  // These have no file where a macro makes the declaration.
  Range range;  ///< from its type, in a list only for the first, to the end of its first value
  Range name_range;
  std::vector<Range> extents;  ///< what stands in each [] after its name

  mutable KnownConsequences known_consequences;
};

struct Node {
  NodeKind kind = NodeKind::other;
  std::string op;    ///< the operator or keyword
  std::string name;  ///< of the called function, the member or the variable
  std::vector<const Node*> children;
  const Node* parent = nullptr;        ///< null for a function's body
  const Function* function = nullptr;  ///< in which it stands

  Type type;
  Type used_as;                         ///< after implicit conversions
  std::optional<std::int64_t> integer;  ///< the value of a constant of `type`
  std::optional<double> real;
  std::vector<std::string> measured_words;  ///< the tokens after a sizeof, which are no uses

  const Variable* variable = nullptr;  ///< that is used or declared
  const Function* callee = nullptr;    ///< null for a built-in
  bool is_postfix = false;
  bool has_hint = false;  ///< a loop after a #pragma or an attribute

  Origin origin = Origin::macro;
  Range range;
  Range outer;     ///< with the parentheses that are written around it, or with a loop's hint
  Range spelling;  ///< of a floating literal or a called name, which may lie in a #define
  bool is_in_parentheses = false;  ///< which lie outside `range`, if only in a macro
  bool has_parentheses = false;    ///< which lie inside `range`, as a macro supplies them

  mutable KnownConsequences known_consequences;

  const Node& operator[](std::size_t child) const { return *children.at(child); }
};

struct Function {
  std::string name;
  Type result;
  std::vector<const Variable*> parameters;
  const Node* body = nullptr;      ///< a block, or `other` if it is missing or was not understood
  std::vector<const Node*> calls;  ///< of it, from anywhere in the program
  Range range;
  Range name_range;  ///< has no file where a macro makes the name
  bool is_kernel = false;
  bool requires_group_size = false;
  bool has_prototype = false;
  bool has_inactive_code = false;  ///< that an #if leaves out

  mutable std::shared_ptr<const Effects> known_effects;  ///< kept by effects_of
};

/// Owns all of the above.
struct Source {
  std::deque<SourceFile> files;
  std::deque<Function> functions;
  std::deque<Variable> variables;
  std::deque<Node> nodes;
  std::set<std::string> words;  ///< of the files, and the names of all macros
  std::set<std::string> macros;
};

}  // namespace clcompare::rewrite
