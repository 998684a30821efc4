#pragma once

#include <array>
#include <string>

#include "clcompare/core/enum_names.hpp"

namespace clcompare {

enum class FindingCode {
#define CODE(name, spelling, title, traits, rules) name,
#include "clcompare/result/finding_codes.def"
#undef CODE
};

constexpr auto spellings(FindingCode /*tag*/) {
  return std::array{
#define CODE(name, spelling, title, traits, rules) spelling,
#include "clcompare/result/finding_codes.def"
#undef CODE
  };
}

enum class FindingTrait {
  none = 0,
  of_kernel = 1,   ///< it lies in a kernel or its range, and so holds in any program with them
  of_program = 2,  ///< only a trace shows it
  is_error = 4,    ///< it makes results wrong, and comes before all that only costs time
  has_remedy = 8,  ///< its advice says more than a verdict's sentences do
};

/// A code of a later release has no trait.
bool has_trait(const OpenEnum<FindingCode>& code, FindingTrait trait);

/// The code in a few plain words. Empty for a code of a later release.
std::string title_of(const OpenEnum<FindingCode>& code);

}  // namespace clcompare
