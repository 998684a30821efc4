#include "cli/outputs.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/result/file.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr std::array formats_with_options{"json", "csv", "markdown", "html", "timeline"};

/// One spelling for all paths to a file.
fs::path identity(const std::string& path) {
  std::error_code ignored;
  return path == "-" ? fs::path(path) : fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool is_timeline(const fs::path& path) {
  std::string first_word;
  std::ifstream(path) >> std::setw(32) >> first_word;
  return first_word.starts_with("{\"traceEvents\"");
}

/// What a file with this ending is, if it is something that no report should replace.
std::optional<std::string> precious_kind(const fs::path& path, const std::string& format) {
  const auto ending = lower_case(path.extension().string());
  const auto is_among = [&](const char* endings) {
    return std::ranges::count(split(endings, ' '), ending) > 0;
  };
  if (ending == ".toml") return "a job file";
  if (is_among(".cl .clh .clcpp .c .h .cc .hh .cpp .hpp .cxx .hxx .inc")) return "a source file";
  if (is_among(".npy .npz .bin .raw")) return "a data file";
  if (ending == ".json" && format != "json" && !(format == "timeline" && is_timeline(path)))
    return "a result file";
  return std::nullopt;
}

/// `clcompare --csv job.toml` takes the job for the name of the output.
void refuse_to_overwrite(const std::string& path, const std::string& format,
                         const std::vector<fs::path>& inputs) {
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(path, ignored)) return;
  const auto is_same = [&](const fs::path& input) { return fs::equivalent(input, path, ignored); };
  if (std::ranges::any_of(inputs, is_same)) {
    throw InputError(
        fmt::format("--{} would overwrite the input {}: choose another file", format, path));
  }
  for (const fs::path& name : {fs::path(path), identity(path)}) {
    if (const auto kind = precious_kind(name, format)) {
      throw InputError(fmt::format(
          "--{0} would overwrite {1}, which is {2}. Put the name of the output right after --{0}",
          format, path, *kind));
    }
  }
}

std::string without_folders(const std::string& word) {
  const auto value_start = word.starts_with("--") ? word.find('=') + 1 : 0;
  const fs::path path = word.substr(value_start);
  if (!path.is_absolute() && !path.string().starts_with("..")) return word;
  return word.substr(0, value_start) +
         (path.has_filename() ? path : path.parent_path()).filename().string();
}

}  // namespace

std::vector<Option> format_options(const std::vector<std::string>& formats) {
  const std::map<std::string, std::string> names{
      {"json", "JSON"}, {"csv", "CSV"}, {"markdown", "Markdown"}, {"html", "one HTML page"}};
  std::vector<Option> options;
  options.reserve(formats.size());
  for (const auto& format : formats) {
    options.push_back({format, "FILE", "write " + names.at(format) + "; - for standard output"});
  }
  return options;
}

Destinations checked_destinations(const Arguments& arguments, std::vector<fs::path> inputs) {
  inputs.insert(inputs.end(), arguments.operands.begin(), arguments.operands.end());
  inputs.insert(inputs.end(), arguments.program.begin(), arguments.program.end());
  Destinations destinations;
  std::map<fs::path, std::string> taken;
  for (const std::string format : formats_with_options) {
    const auto path = arguments.value(format);
    if (!path) continue;
    refuse_to_overwrite(*path, format, inputs);
    if (const auto [other, is_new] = taken.emplace(identity(*path), format); !is_new) {
      throw InputError(fmt::format("--{} and --{} both write to {}: choose a file for one",
                                   other->second, format,
                                   *path == "-" ? "standard output" : *path));
    }
    if (*path != "-") require_writable(*path);
    destinations[format] = *path;
  }
  return destinations;
}

void print_result(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  // A reader that has seen enough, such as head, closes the pipe.
  if (!written && errno != EPIPE)
    throw InputError(std::string("cannot write standard output: ") + std::strerror(errno));
}

void deliver(const Destinations& destinations,
             const std::function<std::string(const std::string& format)>& render) {
  auto all = destinations;
  if (std::ranges::none_of(all, [](const auto& entry) { return entry.second == "-"; }))
    all["terminal"] = "-";
  std::vector<std::string> failures;
  for (const auto& [format, path] : all) {
    try {
      path == "-" ? print_result(render(format)) : write_file_atomically(path, render(format));
    } catch (const InputError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw InputError(join(failures, "; "));
}

std::string render(const std::string& format, const std::vector<LabelledResult>& runs,
                   const TerminalStyle& style) {
  if (format == "json") return render_json(runs.front().result);
  if (format == "csv") return render_csv(runs);
  if (format == "markdown") return render_markdown(runs);
  return format == "html" ? render_html(runs) : render_terminal(runs, style);
}

void deliver(const Destinations& destinations, const std::vector<LabelledResult>& runs,
             const TerminalStyle& style) {
  deliver(destinations, [&](const std::string& format) { return render(format, runs, style); });
  // The other formats say it themselves.
  const std::string notice = source_notice(runs.front().result);
  if (destinations.contains("json") && !notice.empty()) tell(notice);
}

TerminalStyle terminal_style(const Arguments& arguments) {
  const auto columns = terminal_columns(stdout);
  TerminalStyle style{.colour = columns.has_value() && environment_value("NO_COLOR").empty() &&
                                environment_value("TERM") != "dumb",
                      .detail = arguments.has("detail")};
  if (columns > 0) style.columns = std::clamp(*columns, 80, style.columns);
  return style;
}

void tell(const std::string& message) {
  std::fputs(("clcompare: " + printable_lines(message) + "\n").c_str(), stderr);
}

Tool describe_tool(const Arguments& arguments) {
  Tool tool{.version = CLCOMPARE_VERSION, .command_line = {"clcompare"}};
  for (const auto& word : arguments.whole) tool.command_line.push_back(without_folders(word));
  if (!arguments.program.empty())
    tool.command_line.push_back(fs::path(arguments.program.front()).filename());
  return tool;
}

}  // namespace clcompare
