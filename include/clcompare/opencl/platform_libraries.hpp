#pragma once

#include <string>
#include <vector>

namespace clcompare::opencl {

/// The libraries behind the loader's platforms, in the loader's order. It loads every driver.
std::vector<std::string> platform_libraries();

}  // namespace clcompare::opencl
