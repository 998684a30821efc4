#include <algorithm>

#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

/// Whether a space holds "n = 5" or "5 ms" together.
bool binds(std::string_view text, std::size_t space) {
  return text[space - 1] == '=' || text.substr(space + 1).starts_with("= ") ||
         (text[space - 1] >= '0' && text[space - 1] <= '9');
}

}  // namespace

int width_of(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(printable(text), starts_character));
}

std::vector<std::string> wrap(std::string_view text, int width) {
  const std::string whole = printable(text);
  std::string_view rest = whole;
  std::vector<std::string> lines;
  do {
    std::size_t end = 0;
    for (int used = 0; end < rest.size(); ++end) {
      if (starts_character(rest[end]) && used++ == width) break;
    }
    if (end < rest.size()) {
      std::size_t space = rest.rfind(' ', end);
      while (space != std::string_view::npos && space > 0 && binds(rest, space))
        space = rest.rfind(' ', space - 1);
      if (space != std::string_view::npos && space > 0) end = space;
    }
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', end), rest.size()));
  } while (!rest.empty());
  return lines;
}

}  // namespace clcompare
