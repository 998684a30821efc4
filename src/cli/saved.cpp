#include "cli/saved.hpp"

#include <fmt/core.h>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/result/file.hpp"
#include "cli/outputs.hpp"

namespace clcompare {

Result reopen_result(const std::string& path) {
  Result result = load_result(path);
  const bool page_shows_warnings =
      result.kind == ResultKind::predict || (result.trace && result.cases.empty());
  if (!page_shows_warnings) {
    for (const std::string& warning : result.warnings)
      print_notice(fmt::format("{}: {}", path, warning));
  }
  draw_conclusions(result);
  return result;
}

}  // namespace clcompare
