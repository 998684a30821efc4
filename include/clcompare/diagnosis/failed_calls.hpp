#pragma once

#include <string>

#include "clcompare/result/trace.hpp"

namespace clcompare {

/// The first failed call that lost work, as in "clBuildProgram failed with ...". Empty if none did.
std::string describe_first_failure(const Trace& trace);

}  // namespace clcompare
