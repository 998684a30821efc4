#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clcompare {

/// The words, numbers and operators of C code, less comments and strings: in order, and as a set.
std::vector<std::string_view> tokens_of(std::string_view code);
std::set<std::string> words_in(std::string_view code);

}  // namespace clcompare
