#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "clcompare/report/reports.hpp"
#include "cli/command_line.hpp"

namespace clcompare {

/// Where the user wants each format: "json" to "run.json", or to "-" for standard output.
using Destinations = std::map<std::string, std::string>;

/// The options for the named formats: any of "json", "csv", "markdown" and "html".
std::vector<Option> format_options(const std::vector<std::string>& formats);

/// Unless a format goes to standard output, "terminal" does, or to standard error if standard
/// output is a program's. Throws an InputError for a file that cannot be written, two formats with
/// one destination, or a file that the user would not want to lose: an operand, one of `inputs`, a
/// file that the program is given, or a job, source or data file.
Destinations checked_destinations(const Arguments& arguments,
                                  std::vector<std::filesystem::path> inputs = {});

/// Writes each format. A failed write throws an InputError, but only after all the others have been
/// made.
void deliver(const Destinations& destinations,
             const std::function<std::string(const std::string& format)>& render);

/// One format of some results. JSON takes the first.
std::string render(const std::string& format, const std::vector<LabelledResult>& runs,
                   const TerminalStyle& style);

/// Delivers those.
void deliver(const Destinations& destinations, const std::vector<LabelledResult>& runs,
             const TerminalStyle& style);

/// Colour and width as the report's stream allows, and `detail` from --detail.
TerminalStyle terminal_style(const Arguments& arguments);

/// Writes to standard output. Throws an InputError if that fails.
void print_result(const std::string& text);

/// Prints "clcompare: MESSAGE" to standard error, with control characters escaped.
void print_notice(const std::string& message);

/// This version, and the command line with no absolute paths, and none of a program's arguments.
Tool describe_tool(const Arguments& arguments);

}  // namespace clcompare
