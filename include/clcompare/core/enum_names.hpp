#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {

/// An enum with a `spellings` function beside it, which lists its names in order.
template <typename Enum>
concept NamedEnum = requires(Enum value) {
  spellings(value);
};

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return spellings(value).at(static_cast<std::size_t>(value));
}

/// Reads a name in any letter case. `what` says in the InputError what kind of name it was.
template <NamedEnum Enum>
Enum parse_enum(std::string_view text, std::string_view what) {
  const auto names = spellings(Enum{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower_case(text) == names[i]) return static_cast<Enum>(i);
  }
  throw InputError("unknown " + std::string(what) + " \"" + std::string(text) + "\"" +
                   suggestion(text, {names.begin(), names.end()}));
}

}  // namespace clcompare
