#include "clcompare/opencl/platform_libraries.hpp"

#include <algorithm>

#include <dlfcn.h>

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
    Dl_info found{};
    if (dladdr(table[1], &found) != 0 && std::ranges::count(libraries, found.dli_fname) == 0)
      libraries.emplace_back(found.dli_fname);
  }
  return libraries;
}

}  // namespace clcompare::opencl
