#pragma once

#include <optional>
#include <string>

namespace clcompare::opencl {

/// "CL_OUT_OF_RESOURCES" for -5. A vendor's own error has none.
std::optional<std::string> error_name(int error);

}  // namespace clcompare::opencl
