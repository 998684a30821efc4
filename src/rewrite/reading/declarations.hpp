#pragma once

#include <unordered_map>

#include "rewrite/reading/placing.hpp"

namespace clcompare::rewrite {

/// The program's variables and functions, by their declarations.
class Declarations {
 public:
  Declarations(Source& source, const Placer& placer) : source_(source), placer_(placer) {}

  /// Each adds it if it is new.
  Variable& variable(CXCursor declaration);
  Function& function(CXCursor declaration);

  /// Null for a built-in.
  Function* find_function(CXCursor declaration) const;

 private:
  struct Hash {
    std::size_t operator()(CXCursor cursor) const { return CLANG(hashCursor)(cursor); }
  };
  struct Equal {
    bool operator()(CXCursor a, CXCursor b) const { return CLANG(equalCursors)(a, b) != 0; }
  };

  Source& source_;
  const Placer& placer_;
  std::unordered_map<CXCursor, Variable*, Hash, Equal> variables_;
  std::unordered_map<CXCursor, Function*, Hash, Equal> functions_;
};

}  // namespace clcompare::rewrite
