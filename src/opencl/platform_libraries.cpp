#include "clcompare/opencl/platform_libraries.hpp"

#include <algorithm>

#include "clcompare/core/libraries.hpp"
#include "opencl/api.hpp"

namespace clcompare::opencl {

std::vector<std::string> platform_libraries(const std::string& loader) {
  void* library = open_library(loader, Linking::on_use);
  if (library == nullptr) return {};
  const auto list =
      reinterpret_cast<decltype(&clGetPlatformIDs)>(find_symbol(library, "clGetPlatformIDs"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  list(count, platforms.data(), nullptr);
  std::vector<std::string> libraries;
  for (cl_platform_id platform : platforms) {
    // A platform starts with its driver's table of functions, whose second is clGetPlatformInfo.
    void* const* table = *reinterpret_cast<void* const**>(platform);
    const std::string driver = file_of_code(table[1]);
    if (!driver.empty() && std::ranges::count(libraries, driver) == 0) libraries.push_back(driver);
  }
  return libraries;
}

}  // namespace clcompare::opencl
