#include "job/source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/job/code.hpp"
#include "job/limits.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

/// The words of build options, with "-I folder" joined into one.
std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words;
  for (const auto& word : split(options, ' ')) {
    if (!words.empty() && words.back() == "-I") {
      words.back() += word;
    } else if (!word.empty()) {
      words.push_back(word);
    }
  }
  return words;
}

std::vector<std::string> included_names(std::string_view code) {
  std::vector<std::string> names;
  for (const auto& line : split(code, '\n')) {
    if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) continue;
    const auto open = line.find_first_of("\"<");
    const auto close = line.find_first_of("\">", open + 1);
    if (close != std::string::npos) names.push_back(line.substr(open + 1, close - open - 1));
  }
  return names;
}

std::string read_code(const fs::path& path) {
  return with_unix_line_ends(read_text_file(path, limits::source_file_bytes));
}

/// Hashes each file that `code` includes, once. One that cannot be found is left to the compiler,
/// since it may be the compiler's own or stand under a false #if.
std::string hash_includes(std::string_view code, const fs::path& own_folder,
                          const std::vector<fs::path>& search_path, std::set<fs::path>& seen) {
  std::string hashes;
  auto folders = search_path;
  folders.insert(folders.begin(), own_folder);
  for (const auto& name : included_names(code)) {
    std::error_code ignored;
    const auto folder = std::ranges::find_if(folders, [&](const fs::path& candidate) {
      return fs::is_regular_file(candidate / name, ignored);
    });
    if (folder == folders.end()) continue;
    const auto path = *folder / name;
    if (!seen.insert(fs::canonical(path, ignored)).second) continue;
    if (std::ssize(seen) > limits::included_files) {
      throw InputError(fmt::format("the source includes more than the limit of {} files",
                                   limits::included_files));
    }
    const auto text = read_code(path);
    hashes += fingerprint(text) + hash_includes(text, path.parent_path(), search_path, seen);
  }
  return hashes;
}

Program built_in_program(const fs::path& path) {
  const auto file = built_in_files().find(path.lexically_normal().string());
  if (file == built_in_files().end()) throw InputError("no built-in file " + path.string());
  return {.file_name = path.filename(),
          .source = std::string(file->second),
          .hash = fingerprint(file->second)};
}

Program program_on_disk(const fs::path& job_folder, const fs::path& path,
                        std::string_view options) {
  Program program{.file_name = path.filename(), .source = read_code(path)};
  program.folder = fs::canonical(path.parent_path());
  std::vector<fs::path> search_path{program.folder};
  for (const auto& word : option_words(options)) {
    if (word.starts_with("-I")) search_path.push_back(job_folder / word.substr(2));
  }
  std::set<fs::path> seen;
  program.hash = fingerprint(program.source +
                             hash_includes(program.source, program.folder, search_path, seen));
  return program;
}

}  // namespace

Source load_source(const JobFolder& folder, const std::string& path, std::string_view options) {
  Source source{folder.built_in ? built_in_program(folder.path / path)
                                : program_on_disk(folder.path, folder.path / path, options)};
  source.words = words_in(source.program.source);
  source.hides_words = source.words.contains("include") || source.words.contains("##");
  return source;
}

std::string rebase_includes(std::string_view options, const fs::path& from, const fs::path& to) {
  if (from == to || to.empty()) return std::string(options);
  auto words = option_words(options);
  for (auto& word : words) {
    if (!word.starts_with("-I")) continue;
    word = "-I" + (from.lexically_relative(to) / word.substr(2)).string();
  }
  return join(words, " ");
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '\n' && result.ends_with('\r')) result.pop_back();
    result += letter;
  }
  return result;
}

}  // namespace clcompare
