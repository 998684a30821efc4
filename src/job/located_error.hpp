#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "clcompare/core/errors.hpp"

namespace clcompare {

[[noreturn]] inline void vfail_at(std::string_view where, fmt::string_view cause,
                                  fmt::format_args values) {
  throw InputError(std::string(where) + ": " + fmt::vformat(cause, values));
}

/// Throws "heat.toml:14: the cause" as an InputError.
template <typename... Values>
[[noreturn]] void fail_at(std::string_view where, fmt::format_string<Values...> cause,
                          Values&&... values) {
  vfail_at(where, cause, fmt::make_format_args(values...));
}

/// Runs `action`, and puts `where` in front of any InputError that it throws.
template <typename Action>
auto located(std::string_view where, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    fail_at(where, "{}", error.what());
  }
}

}  // namespace clcompare
