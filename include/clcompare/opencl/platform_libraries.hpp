#pragma once

#include <string>
#include <vector>

namespace clcompare::opencl {

/// The libraries behind a loader's platforms, in its order. It loads that loader and every driver.
std::vector<std::string> platform_libraries(const std::string& loader);

}  // namespace clcompare::opencl
