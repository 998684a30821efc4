#include "clcompare/opencl/platform_libraries.hpp"

#include <algorithm>

#include "clcompare/core/libraries.hpp"
#include "opencl/api.hpp"

namespace clcompare::opencl {

std::vector<std::string> platform_libraries() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  std::vector<std::string> libraries;
  for (cl_platform_id platform : platforms) {
    // A platform starts with its driver's table of functions, whose second is clGetPlatformInfo.
    void* const* table = *reinterpret_cast<void* const**>(platform);
    const std::string library = file_of_code(table[1]);
    if (!library.empty() && std::ranges::count(libraries, library) == 0)
      libraries.push_back(library);
  }
  return libraries;
}

}  // namespace clcompare::opencl
