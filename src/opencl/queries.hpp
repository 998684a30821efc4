#pragma once

#include <string>

#include "clcompare/core/text.hpp"
#include "opencl/api.hpp"

namespace clcompare::opencl {

/// Drivers pad their strings with spaces and nulls.
inline std::string tidy(const std::string& text) {
  return std::string(trim(text.substr(0, text.find('\0'))));
}

inline bool has_extension(const cl::Device& device, const std::string& name) {
  return (" " + tidy(device.getInfo<CL_DEVICE_EXTENSIONS>()) + " ").find(" " + name + " ") !=
         std::string::npos;
}

/// A query that a driver may refuse, in which case its value stays empty.
template <typename Value>
Value optional_info(const cl::Device& device, cl_device_info name) {
  Value value{};
  try {
    device.getInfo(name, &value);
  } catch (const cl::Error&) {
    return {};
  }
  return value;
}

}  // namespace clcompare::opencl
