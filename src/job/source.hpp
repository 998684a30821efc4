#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "clcompare/core/embedded.hpp"
#include "clcompare/job/instance.hpp"
#include "clcompare/job/source_files.hpp"

namespace clcompare {

/// cl/NAME/*, by such keys as "matmul/matmul.toml". The build generates it.
const EmbeddedFiles& built_in_files();

/// The folder of a job file, against which the job's paths are read.
struct JobFolder {
  std::filesystem::path path;  ///< absolute, or a built-in's name
  bool built_in = false;
  std::shared_ptr<SourceFiles> files = std::make_shared<SourceFiles>();  ///< all that was read
};

/// A kernel file, and what the job needs to know of its text.
struct Source {
  Program program;  ///< with no macros or options yet
  std::set<std::string> words;
  bool hides_words = false;   ///< #include or ## may bring in names that `words` lacks
  std::vector<Source> parts;  ///< that it was joined from, if there are several
};

/// `options` are the build's, whose -I folders are searched for includes. Throws an InputError.
Source load_source(const JobFolder& folder, const std::string& path, std::string_view options);

/// Joins sources in order, in the folder of the last.
Source join_sources(const std::vector<Source>& parts);

/// The -I option by which a program in `from` finds the headers beside `source`, if it needs one.
std::string include_folder_of(const Source& source, const std::filesystem::path& from);

/// Rewrites the -I folders in `options`, which are absolute or relative to `from`, to be relative
/// to `to`.
std::string rebase_includes(std::string_view options, const std::filesystem::path& from,
                            const std::filesystem::path& to);

/// The same, but only the -I options, less any whose way holds a space.
std::string include_options(std::string_view options, const std::filesystem::path& from,
                            const std::filesystem::path& to);

}  // namespace clcompare
