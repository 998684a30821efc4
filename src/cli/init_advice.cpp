#include "cli/init_advice.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/job/code.hpp"

namespace clcompare {
namespace {

constexpr const char* capture_instead =
    "Or let the program itself put the kernel together, and capture it as a job:\n"
    "  clcompare trace --capture DIR -- PROGRAM";

/// The other kernel files and headers in the folder of the last operand.
std::set<std::filesystem::path> files_beside(const Arguments& arguments) {
  const auto folder = std::filesystem::path(arguments.operands.back()).parent_path();
  std::set<std::filesystem::path> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder / ".", ignored)) {
    const std::string extension = lower_case(entry.path().extension().string());
    const auto is_entry = [&](const std::string& operand) {
      return std::filesystem::equivalent(operand, entry, ignored);
    };
    if ((extension == ".cl" || extension == ".clh" || extension == ".h") &&
        entry.is_regular_file(ignored) && std::ranges::none_of(arguments.operands, is_entry))
      paths.insert(folder / entry.path().filename());
  }
  return paths;
}

/// Another file's value for a macro is its own affair, unless that file has no kernels.
std::vector<std::string> names_from(const std::string& code, const std::vector<MissingName>& all) {
  const auto words = words_in(code);
  const bool has_kernels = words.contains("kernel") || words.contains("__kernel");
  std::vector<std::string> names;
  for (const MissingName& missing : all) {
    if (words.contains(missing.name) && (missing.kind != NameKind::value || !has_kernels) &&
        declares(code, missing.name))
      names.push_back(missing.name);
  }
  return names;
}

/// A file beside the kernel that declares missing names, and leaves fewer errors when it is joined.
std::optional<std::string> advice_to_join(const std::string& log, const Program& program,
                                          const std::vector<MissingName>& missing,
                                          Arguments arguments, const BuildCheck& log_of) {
  int spare_builds = 4;
  for (const auto& path : files_beside(arguments)) {
    std::string code;
    try {
      code = read_text_file(path, mebi);
    } catch (const InputError&) {
      continue;
    }
    const auto names = names_from(code, missing);
    if (names.empty() || spare_builds-- <= 0) continue;
    Program joined = program;
    joined.earlier_parts.insert(joined.earlier_parts.begin(), {path.filename(), code});
    if (errors_in(log_of(joined)) >= errors_in(log)) continue;
    arguments.operands.insert(arguments.operands.begin(), path);
    return fmt::format("{} declares {}. If the host program joins the two files, run:\n  {}",
                       path.string(), join(names), init_command_with(arguments));
  }
  return std::nullopt;
}

std::vector<std::string> names_of_kinds(const MissingNames& missing,
                                        std::initializer_list<NameKind> kinds) {
  std::vector<std::string> names;
  for (const MissingName& one : missing.names) {
    if (std::ranges::count(kinds, one.kind) > 0) names.push_back(one.name);
  }
  return names;
}

std::string advice_to_define(const MissingNames& missing, Arguments arguments) {
  const auto code = names_of_kinds(missing, {NameKind::fragment, NameKind::declaration});
  const auto others = names_of_kinds(missing, {NameKind::type, NameKind::value});
  if (!code.empty()) {
    arguments.operands.insert(arguments.operands.begin(), "YOUR_FILE.cl");
    return fmt::format(
        "Its host program must supply pieces of code, which no number can stand for: {}.{} Define "
        "them in a file of your own, and name that first:\n  {}\n{}",
        join(code), others.empty() ? "" : " It also lacks " + join(others) + ".",
        init_command_with(arguments), capture_instead);
  }
  std::vector<std::string> macros;
  if (const auto given = arguments.value("define")) macros.push_back(*given);
  for (const auto& [name, kind, stand_in] : missing.names) {
    const char* blank = kind == NameKind::type ? "TYPE" : "VALUE";
    macros.push_back(name + "=" + (missing.builds_with_stand_ins ? stand_in : blank));
  }
  const bool may_be_struct =
      !missing.builds_with_stand_ins && !names_of_kinds(missing, {NameKind::type}).empty();
  return fmt::format(
      "Its host program must define {}.{} Put the host's values into this command:\n  {}",
      join(others),
      may_be_struct ? " A struct goes in a file of your own, named before the kernel's." : "",
      init_command_with(arguments, "define", join(macros, ",")));
}

}  // namespace

std::string init_command_with(const Arguments& arguments, const std::string& name,
                              const std::string& value) {
  std::string command = "clcompare init";
  for (const std::string& operand : arguments.operands) command += " " + as_shell_word(operand);
  for (const std::string& folder : arguments.include_folders)
    command += " -I " + as_shell_word(folder);
  auto options = arguments.options;
  if (!name.empty()) options[name] = value;
  for (const auto& [option, text] : options)
    command +=
        fmt::format(" --{}{}{}", option, text.starts_with('-') ? "=" : " ", as_shell_word(text));
  return command;
}

std::string advice_on_build(const std::string& log, const Program& program,
                            const Arguments& arguments, const BuildCheck& log_of) {
  if (const auto marks = placeholders_in(program); !marks.empty()) {
    return fmt::format(
        "It is a template. Its host program replaces {} {} before it compiles the text, and no "
        "macro can do that. Replace {} in a copy, and draft from the copy.\n{}",
        marks.size() == 1 ? "the placeholder" : "the placeholders", join(marks),
        marks.size() == 1 ? "it" : "them", capture_instead);
  }
  if (log.find("file not found") != std::string::npos)
    return "Name the folder that holds its headers: " + init_command_with(arguments) + " -I FOLDER";
  const MissingNames missing = missing_names(program, log, log_of);
  if (missing.names.empty())
    return "If its host program passes macros with -D, give them as --define NAME=VALUE,...";
  return advice_to_join(log, program, missing.names, arguments, log_of)
      .value_or(advice_to_define(missing, arguments));
}

}  // namespace clcompare
