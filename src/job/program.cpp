#include "clcompare/job/program.hpp"

#include <fmt/core.h>

#include "clcompare/core/files.hpp"
#include "clcompare/job/source_files.hpp"
#include "job/limits.hpp"

namespace clcompare {
namespace {

std::string name_for_compiler(const Program& program) {
  std::string name = printable(program.file_name);
  std::erase_if(name, [](char letter) { return letter == '"' || letter == '\\'; });
  return name;
}

}  // namespace

std::string full_source(const Program& program) {
  // No quoting of -D with spaces works on every runtime.
  std::string text;
  for (const auto& [name, value] : program.macros)
    text += fmt::format("#define {} {}\n", name, value);
  return fmt::format("{}#line 1 \"{}\"\n{}\n", text, name_for_compiler(program), program.source);
}

void enter_folder_of(const Program& program) {
  if (!program.folder.empty())
    std::filesystem::current_path(in_copy(program.copy_root, program.folder));
}

std::string text_of_file(const Program& program, const std::string& name) {
  if (name == name_for_compiler(program)) return program.source;
  try {
    return std::filesystem::is_regular_file(name) ? read_text_file(name, limits::source_file_bytes)
                                                  : "";
  } catch (const std::runtime_error&) {
    return "";
  }
}

}  // namespace clcompare
