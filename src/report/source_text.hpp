#pragma once

#include "report/run.hpp"

namespace clcompare::report {

inline std::string with_spaces_for_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text)
    spaced.append(letter == '\t' ? 2 : 1, letter == '\t' ? ' ' : letter);
  return spaced;
}

}  // namespace clcompare::report
