#include "cli/command_line.hpp"

#include <algorithm>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

namespace po = boost::program_options;

std::vector<Option> with_help(std::vector<Option> options) {
  options.push_back({"help", "", "show this help"});
  return options;
}

InputError unknown_option(const Command& command, const std::string& word) {
  std::vector<std::string> names;
  for (const auto& option : with_help(command.options)) names.push_back("--" + option.name);
  const auto typed = word.substr(0, word.find('='));
  const auto close = nearest(typed, names);
  return InputError(fmt::format("unknown option {}{}; `clcompare {} --help` lists them", typed,
                                close ? " (did you mean " + *close + "?)" : "", command.name));
}

std::string indented_after_first_line(const std::string& text, int indent) {
  constexpr int columns = 100;
  return join(wrap(text, columns - indent), "\n" + std::string(indent, ' '));
}

}  // namespace

std::optional<std::string> Arguments::value(const std::string& name) const {
  return has(name) ? std::optional(options.at(name)) : std::nullopt;
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  po::options_description known;
  for (const auto& option : with_help(command.options)) {
    if (option.name == include_option) continue;
    if (option.value.empty()) {
      known.add_options()(option.name.c_str(), "");
    } else {
      known.add_options()(option.name.c_str(), po::value<std::string>(), "");
    }
  }
  // No short options, so that "-5" is a value; and no abbreviations, which a new option would
  // break.
  namespace style = po::command_line_style;
  std::vector<po::option> parsed;
  try {
    parsed = po::command_line_parser(words)
                 .options(known)
                 .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
                 .allow_unregistered()
                 .run()
                 .options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }

  Arguments arguments;
  const bool takes_folders = std::ranges::count(command.options, include_option, &Option::name) > 0;
  bool awaits_folder = false;
  for (const auto& option : parsed) {
    const auto value = option.value.empty() ? "" : option.value.front();
    if (takes_folders && option.position_key >= 0 && (awaits_folder || value.starts_with("-I"))) {
      const std::string folder = value.substr(awaits_folder ? 0 : 2);
      awaits_folder = folder.empty();
      if (!awaits_folder) arguments.include_folders.push_back(folder);
      continue;
    }
    if (awaits_folder) break;
    if (option.unregistered) throw unknown_option(command, option.original_tokens.at(0));
    if (option.position_key < 0) {
      if (value.starts_with("--"))
        throw InputError(fmt::format("--{} needs a value before {}", option.string_key, value));
      const auto [entry, is_new] = arguments.options.emplace(option.string_key, value);
      if (option.string_key == run_option) {
        arguments.commands.push_back(value);
      } else if (!is_new && entry->second != value) {
        throw InputError(
            fmt::format("--{} is given twice: give it once, with a comma list where it takes one",
                        entry->first));
      }
    } else if (value == "-h") {
      arguments.options["help"] = "";
    } else if (value.size() > 1 && value.starts_with('-')) {
      throw unknown_option(command, value);
    } else {
      arguments.operands.push_back(value);
    }
  }
  if (awaits_folder) throw InputError("-I needs a folder");
  return arguments;
}

std::string help_text(const Command& command) {
  constexpr int help_column = 26;
  const bool places_options = command.operands.starts_with("[OPTION]");
  auto text = fmt::format(
      "Usage: {}{}\n{}\n\nOptions:\n", trim("clcompare " + command.name + " " + command.operands),
      places_options ? "" : " [OPTION]...", indented_after_first_line(command.summary, 0));
  for (const auto& option : with_help(command.options)) {
    text +=
        fmt::format("  {:<{}} {}\n",
                    (option.name == include_option ? "-" : "--") + option.name + " " + option.value,
                    help_column - 3, indented_after_first_line(option.help, help_column));
  }
  text += "\nExamples:\n";
  for (const auto& example : command.examples) text += "  " + example + "\n";
  return text;
}

}  // namespace clcompare
