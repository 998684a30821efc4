#include "clcompare/job/toml_text.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
    result += is_control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return result + '"';
}

std::string toml_list(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), toml_string);
  return "[" + join(items) + "]";
}

std::string toml_line(const std::string& setting, const std::string& comment) {
  return comment.empty() ? setting + "\n"
                         : fmt::format("{:<34} # {}\n", setting, printable(comment));
}

std::string struct_tables(const std::vector<StructDeclaration>& structs) {
  std::string text;
  std::set<std::string> written;
  for (const auto& [name, fields] : structs) {
    if (written.insert(name).second)
      text += fmt::format("\n[structs.{}]\nfields = {}\n", name, toml_list(fields));
  }
  return text;
}

std::optional<StructType> layout_of(const std::vector<StructDeclaration>& structs) {
  std::vector<StructType> known;
  try {
    for (const auto& [name, fields] : structs) known.push_back(lay_out_struct(name, fields, known));
  } catch (const InputError&) {
    return std::nullopt;
  }
  return known.empty() ? std::nullopt : std::optional(known.back());
}

}  // namespace clcompare
