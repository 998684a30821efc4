#include "trace/programs_loader.hpp"

#include <unistd.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_asked_programs = 8;

/// ldd lists the libraries of a program without running it. One that is preloaded is looked for in
/// the program's own folders too, as one is that the program opens while it runs.
fs::path listed_loader(const fs::path& program, const EnvironmentChanges& environment) {
  constexpr double timeout_s = 20;
  ChildProcess ldd(
      {"/bin/sh", "-c", R"({ ldd "$0"; LD_PRELOAD=$1 ldd "$0"; } >&3)", program, loader_name},
      environment);
  const std::string start = std::string(loader_name) + " => ";
  for (auto received = ldd.receive_line(timeout_s); received.outcome == ChildProcess::Outcome::line;
       received = ldd.receive_line(timeout_s)) {
    const std::string_view line = trim(received.line);
    const std::size_t address = line.rfind(" (0x");
    if (line.starts_with(start) && address != std::string_view::npos)
      return line.substr(start.size(), address - start.size());
  }
  return {};
}

/// As a shell finds it. Empty if the word names no program.
fs::path program_named(const std::string& word) {
  const bool has_folder = word.find('/') != std::string::npos;
  for (const std::string& folder : split(has_folder ? "" : environment_value("PATH"), ':')) {
    const fs::path path = fs::path(folder) / word;
    std::error_code missing;
    if (fs::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0)
      return fs::canonical(path, missing);
  }
  return {};
}

std::vector<fs::path> programs_among(const std::vector<std::string>& words) {
  std::vector<fs::path> programs;
  for (const std::string& word : words) {
    const bool is_whole = !program_named(word).empty();
    for (const std::string& part : is_whole ? std::vector{word} : split(word, ' ')) {
      if (programs.size() == most_asked_programs) return programs;
      if (fs::path path = program_named(part); !path.empty()) programs.push_back(std::move(path));
    }
  }
  return programs;
}

}  // namespace

fs::path loader_of_command(const std::vector<std::string>& words,
                           const EnvironmentChanges& environment) {
  fs::path usual = listed_loader("/bin/sh", environment);
  for (const fs::path& program : programs_among(words)) {
    fs::path own = listed_loader(program, environment);
    if (!own.empty() && own != usual) return own;
  }
  return usual;
}

}  // namespace clcompare
