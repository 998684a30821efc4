#include "trace/capture/source_copy.hpp"

#include <iomanip>
#include <set>
#include <sstream>

#include "clcompare/core/files.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t largest_source_bytes = 16 * mebi;

struct SourceCopy {
  fs::path job_folder;
  std::vector<fs::path> include_folders;
  std::set<std::string> taken_names{"job.toml"};
  std::map<fs::path, std::string> copied;  ///< each included file's new name
};

/// Takes the folders of -I out of the options.
std::string take_folders(const std::string& options, const fs::path& working_folder,
                         SourceCopy& copy) {
  std::istringstream words(options);
  std::vector<std::string> kept;
  while (words >> std::ws, words.peek() != EOF) {
    std::string word;
    if (options.compare(words.tellg(), 2, "-I") == 0) {
      words.ignore(2) >> std::quoted(word);
      copy.include_folders.push_back(working_folder / word);
    } else if (words >> word) {
      kept.push_back(word);
    }
  }
  copy.include_folders.push_back(working_folder);
  return join(kept, " ");
}

void copy_with_includes(const std::string& text, const fs::path& own_folder,
                        const std::string& name, SourceCopy& copy);

/// Gives the name of the copy. A file that is not found may be the compiler's own.
std::string copy_included(const std::string& included, const fs::path& own_folder,
                          SourceCopy& copy) {
  std::vector<fs::path> folders = copy.include_folders;
  if (!own_folder.empty()) folders.insert(folders.begin(), own_folder);
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (!fs::is_regular_file(folder / included, ignored)) continue;
    const fs::path path = fs::canonical(folder / included);
    if (copy.copied.contains(path)) return copy.copied[path];
    std::string name = fs::path(included).filename();
    while (!copy.taken_names.insert(name).second) name.insert(0, "_");
    copy.copied[path] = name;
    copy_with_includes(read_text_file(path, largest_source_bytes),
                       (folder / included).parent_path(), name, copy);
    return name;
  }
  return included;
}

void copy_with_includes(const std::string& text, const fs::path& own_folder,
                        const std::string& name, SourceCopy& copy) {
  std::istringstream lines(text);
  std::string written;
  for (std::string line; std::getline(lines, line); written += line + "\n") {
    const auto code = trim(line);
    if (!code.starts_with('#') || !trim(code.substr(1)).starts_with("include")) continue;
    const auto start = line.find_first_of("\"<") + 1;
    const auto end = line.find_first_of("\">", start);
    if (end != std::string::npos)
      line.replace(start, end - start,
                   copy_included(line.substr(start, end - start), own_folder, copy));
  }
  write_file_atomically(copy.job_folder / name, written);
}

/// Findings then name the user's own file, if that lies where the program ran.
std::string name_of_source(const std::string& source, const fs::path& working_folder,
                           const std::string& kernel) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(working_folder, ignored)) {
    if (entry.path().extension() != ".cl" || entry.file_size(ignored) != source.size()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    if (std::string(std::istreambuf_iterator<char>(file), {}) == source)
      return entry.path().filename();
  }
  return kernel + ".cl";
}

}  // namespace

CopiedSource copy_source(const StagedLaunch& launch, const std::string& kernel,
                         const fs::path& job_folder) {
  std::string source = launch.read("source");
  source.erase(source.find_last_not_of('\0') + 1);  // Some programs count the end into the length.
  // PyOpenCL ends a source with a line of its own, which differs in each build.
  source.resize(std::min(source.size(), source.rfind("\n\n__constant int pyopencl_defeat_cache_")));
  const fs::path working_folder = launch.read("folder");
  SourceCopy copy{job_folder};
  CopiedSource copied{name_of_source(source, working_folder, kernel),
                      take_folders(launch.read("options"), working_folder, copy)};
  copy.taken_names.insert(copied.file_name);
  copy_with_includes(source, "", copied.file_name, copy);
  return copied;
}

}  // namespace clcompare
