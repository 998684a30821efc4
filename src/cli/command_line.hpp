#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

// The syntax of a command line. Boost.Program_options stays behind this header.

namespace clcompare {

/// The one option with a single dash, as compilers have it. It may be given more than once.
inline constexpr const char* include_option = "I";

/// This one may too.
inline constexpr const char* run_option = "run";

struct Option {
  std::string name;   ///< with no dashes
  std::string value;  ///< what to call its value in the help: "FILE". Empty for a flag
  std::string help;
};

/// A command line that has been taken apart, but whose values are not yet checked.
struct Arguments {
  std::vector<std::string> whole;    ///< as typed, less our own name and `program`
  std::vector<std::string> program;  ///< the words after --
  std::vector<std::string> operands;
  std::map<std::string, std::string> options;  ///< a flag's value is empty

  std::vector<std::string> include_folders;
  std::vector<std::string> commands;  ///< of each --run

  bool has(const std::string& name) const { return options.contains(name); }
  std::optional<std::string> value(const std::string& name) const;
};

struct Command {
  std::string name;
  std::string operands;  ///< for the usage line: "OLD.json NEW.json"
  std::string summary;
  std::vector<Option> options;  ///< --help is added to them
  std::vector<std::string> examples;
  int (*run)(const Arguments& arguments);  ///< gives the exit code, or throws
  bool takes_program = false;              ///< after --
};

/// Throws an InputError that names the nearest option for an unknown one.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

}  // namespace clcompare
