#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <CL/cl_layer.h>

namespace clcompare::layer {

/// The functions behind the layer, in the loader through which this thread last came.
[[gnu::visibility("hidden")]] inline thread_local cl_icd_dispatch driver;

/// The answer of a clGet...Info function, or zeros if it gives none.
template <typename Value>
Value info(auto query, auto... subject_and_name) {
  Value value{};
  query(subject_and_name..., sizeof(std::array<Value, 1>), &value, nullptr);
  return value;
}

std::string text_info(auto query, auto... subject_and_name) {
  std::size_t size = 0;
  query(subject_and_name..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject_and_name..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

/// What clGetPlatformIDs or clGetDeviceIDs lists.
template <typename Handle>
std::vector<Handle> list_of(auto query, auto... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  query(subject..., count, handles.data(), nullptr);
  return handles;
}

/// Cuts a text that is too long.
template <std::size_t size>
void copy_text(std::string_view text, std::array<char, size>& field) {
  field = {};
  text.copy(field.data(), size - 1);
}

}  // namespace clcompare::layer
