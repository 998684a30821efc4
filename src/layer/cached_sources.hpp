#pragma once

#include <string>
#include <string_view>

namespace clcompare::layer {

/// The source of a binary that PyOpenCL or OpenCV took from its cache on disk. Empty if neither
/// cache holds those very bytes.
std::string source_of_cached(std::string_view binary);

}  // namespace clcompare::layer
