#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "cli/saved.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

bool are_distinct(const std::vector<std::string>& labels) {
  return std::set(labels.begin(), labels.end()).size() == labels.size();
}

/// A result holds no host name, so its file names it: with the folder, or a number, if need be.
std::vector<std::string> labels_for(const std::vector<std::string>& paths) {
  std::vector<std::string> stems;
  std::vector<std::string> with_folders;
  std::vector<std::string> numbered;
  for (const fs::path path : paths) {
    stems.push_back(path.stem());
    with_folders.push_back(path.parent_path().filename() / path.stem());
    numbered.push_back(stems.back() + " (" + std::to_string(stems.size()) + ")");
  }
  if (are_distinct(stems)) return stems;
  return are_distinct(with_folders) ? with_folders : numbered;
}

int run_report(const Arguments& arguments) {
  const auto& paths = arguments.operands;
  if (paths.empty()) throw InputError("report needs a result file: clcompare report RESULT.json");
  if (paths.size() > 1 && arguments.has("json")) {
    throw InputError("--json holds one machine's result; --csv merges several into one table");
  }
  const auto destinations = checked_destinations(arguments);
  std::vector<LabelledResult> runs;
  for (auto& label : labels_for(paths)) {
    runs.push_back({std::move(label), reopen_result(paths[runs.size()])});
  }
  deliver(destinations, runs, terminal_style(arguments));
  return 0;
}

}  // namespace

Command report_command() {
  auto options = format_options({"json", "csv", "markdown", "html"});
  options.push_back({"detail", "", "show every size and every tuning trial"});
  return {.name = "report",
          .operands = "RESULT.json...",
          .summary = "Renders saved results, from one machine or several.",
          .options = options,
          .examples = {"clcompare report run.json --html run.html",
                       "clcompare report node1.json node2.json --markdown -"},
          .run = run_report};
}

}  // namespace clcompare
