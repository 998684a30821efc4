#include "clcompare/job/code.hpp"

#include <algorithm>

#include "clcompare/core/text.hpp"
#include "job/expression.hpp"

namespace clcompare {
namespace {

/// The length of the comment, string or character literal that `code` starts with, or 0.
std::size_t comment_or_string_length(std::string_view code) {
  if (code.starts_with("//")) return std::min(code.find('\n'), code.size());
  if (code.starts_with("/*")) return std::min(code.find("*/", 2), code.size() - 2) + 2;
  if (code.front() != '"' && code.front() != '\'') return 0;
  std::size_t end = 1;
  while (end < code.size() && code[end] != code.front() && code[end] != '\n') {
    end += code[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, code.size());
}

/// The length of the word, number or operator that `code` starts with.
std::size_t token_length(std::string_view code) {
  const std::size_t word = std::ranges::find_if_not(code, is_identifier_letter) - code.begin();
  if (word > 0) return word;
  for (const std::string_view sign : {"<<=", ">>=", "<<", ">>", "++", "--", "->", "&&", "##"}) {
    if (code.starts_with(sign)) return sign.size();
  }
  const bool is_operator = code.substr(0, 1).find_first_of("+-*/%&|^<>=!") == 0;
  return is_operator && code.substr(1).starts_with('=') ? 2 : 1;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view code) {
  std::vector<std::string_view> tokens;
  while (!code.empty()) {
    auto length = comment_or_string_length(code);
    if (length == 0) {
      length = token_length(code);
      if (!trim(code.substr(0, length)).empty()) tokens.push_back(code.substr(0, length));
    }
    code.remove_prefix(length);
  }
  return tokens;
}

std::set<std::string> words_in(std::string_view code) {
  std::set<std::string> words;
  for (const auto token : tokens_of(code)) words.emplace(token);
  return words;
}

}  // namespace clcompare
