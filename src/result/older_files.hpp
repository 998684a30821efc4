#pragma once

#include "clcompare/result/result.hpp"

namespace clcompare {

/// Gives a result whose file has no `kind` the facts that such files leave out.
void upgrade_older_result(Result& result);

}  // namespace clcompare
