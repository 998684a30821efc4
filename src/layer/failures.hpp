#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "layer/driver.hpp"

namespace clcompare::layer {

/// What a failed call was about, as far as its arguments tell.
struct FailureSubject {
  cl_kernel kernel = nullptr;
  cl_program program = nullptr;
  const char* text = nullptr;  ///< clCreateKernel's name, or a build's options

  void take(cl_kernel given) { kernel = given == nullptr ? kernel : given; }
  void take(cl_program given) { program = given; }
  void take(const char* given) { text = given; }
  void take(const auto& /*other*/) {}
};

FailureSubject subject_of(auto... arguments) {
  FailureSubject subject;
  (subject.take(arguments), ...);
  return subject;
}

/// Gives the place of its FailureTally, which is past the last if there was no room.
std::size_t note_failure(std::uint8_t function, cl_int error, const FailureSubject& subject);

/// Calls a function that makes an object. Its last argument may be a place for its error, which
/// the program need not have given.
auto call_with_error(cl_int& error, auto function, auto... arguments) {
  std::tuple passed(arguments...);
  auto& last = std::get<sizeof...(arguments) - 1>(passed);
  if constexpr (std::is_same_v<decltype(last), cl_int*&>) {
    cl_int* const programs_error = std::exchange(last, &error);
    const auto made = std::apply(function, passed);
    if (programs_error != nullptr) *programs_error = error;
    return made;
  } else {
    return function(arguments...);
  }
}

}  // namespace clcompare::layer
