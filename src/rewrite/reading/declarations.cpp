#include "rewrite/reading/declarations.hpp"

#include "rewrite/reading/types.hpp"

namespace clcompare::rewrite {

Variable& Declarations::variable(CXCursor declaration) {
  Variable*& variable = variables_[CLANG(getCanonicalCursor)(declaration)];
  if (variable != nullptr) return *variable;
  variable = &source_.variables.emplace_back();
  variable->name = take_string(CLANG(getCursorSpelling)(declaration));
  variable->type = read_type(CLANG(getCursorType)(declaration));
  placer_.place_variable(declaration, *variable);
  return *variable;
}

Function& Declarations::function(CXCursor declaration) {
  Function*& function = functions_[CLANG(getCanonicalCursor)(declaration)];
  if (function != nullptr) return *function;
  function = &source_.functions.emplace_back();
  function->name = take_string(CLANG(getCursorSpelling)(declaration));
  function->result = read_type(CLANG(getCursorResultType)(declaration));
  function->body = &source_.nodes.emplace_back(Node{.function = function});
  return *function;
}

Function* Declarations::find_function(CXCursor declaration) const {
  const auto found = functions_.find(CLANG(getCanonicalCursor)(declaration));
  return found == functions_.end() ? nullptr : found->second;
}

}  // namespace clcompare::rewrite
