#pragma once

#include <string>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// Loads a result, repeats the warnings that its run gave, and draws its conclusions afresh: the
/// file may have been trimmed, or saved before its run drew them.
Result reopen_result(const std::string& path);

}  // namespace clcompare
