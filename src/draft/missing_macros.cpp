#include <algorithm>

#include "clcompare/draft/draft.hpp"

namespace clcompare {
namespace {

/// The names in such errors of Clang's as "unknown type name 'REAL'", once each.
std::vector<std::string> names_after(const std::string& log, const std::string& phrase) {
  std::vector<std::string> names;
  for (auto at = log.find(phrase); at != std::string::npos; at = log.find(phrase, at)) {
    at += phrase.size();
    std::string name = log.substr(at, log.find_first_of("'\"", at) - at);
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::vector<std::string> missing_macros(
    Program program, const std::function<std::optional<std::string>(const Program&)>& log_of) {
  // A compiler stops after some errors, and an unknown type hides those in its function.
  constexpr int most_builds = 8;
  std::vector<std::string> missing;
  for (int builds = 0; builds < most_builds; ++builds) {
    const std::string log = log_of(program).value_or("");
    const auto types = names_after(log, "unknown type name '");
    const auto values = names_after(log, "undeclared identifier '");
    if (types.empty() && values.empty()) break;
    for (const std::string& name : types.empty() ? values : types) {
      program.macros.emplace_back(name, types.empty() ? "16" : "float");
      missing.push_back(name + "=" + program.macros.back().second);
    }
  }
  return missing;
}

}  // namespace clcompare
