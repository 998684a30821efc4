#pragma once

#include "rewrite/reading/declarations.hpp"

namespace clcompare::rewrite {

/// Gives a function its body. Before LLVM 17, libclang does not tell an operator, and no release
/// tells a swizzle or which parts a `for` has. The source cannot either, where macros hide them. So
/// the cursors are read side by side with the tokens of the function as Clang prints it.
void read_body(CXCursor definition, Function& function, Source& source, Declarations& declarations,
               const Placer& placer);

}  // namespace clcompare::rewrite
