// To turn these caches off would give the source too, and would slow the program.

#include "layer/cached_sources.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include <link.h>

#include "layer/hashes.hpp"

namespace clcompare::layer {
namespace {

namespace fs = std::filesystem;

fs::path folder_named_by(const char* variable, const fs::path& usual) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? usual : value;
}

fs::path caches_at_home() { return folder_named_by("HOME", "") / ".cache"; }

fs::path user_caches() { return folder_named_by("XDG_CACHE_HOME", caches_at_home()); }

/// OpenCV takes the first of these places that is there.
fs::path opencv_cache() {
  std::error_code ignored;
  fs::path place = user_caches();
  if (!fs::is_directory(place, ignored)) place = caches_at_home();
  if (!fs::is_directory(place, ignored)) place = "/var/tmp";
  return folder_named_by("OPENCV_OPENCL_CACHE_DIR", place / "opencv");
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code failed;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, failed); !failed && entry != fs::end(entry);
       entry.increment(failed)) {
    if (entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  return files;
}

std::size_t size_of_file(const fs::path& path) {
  std::error_code failed;
  const auto bytes = fs::file_size(path, failed);
  return failed ? 0 : bytes;
}

std::string contents_of_file(const fs::path& path) {
  std::string contents(size_of_file(path), '\0');
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return "";
  contents.resize(std::fread(contents.data(), 1, contents.size(), file));
  std::fclose(file);
  return contents;
}

/// Each folder of its cache holds `binary` and `source.cl`.
std::string source_from_pyopencl(std::string_view binary) {
  for (const fs::path& file : files_below(user_caches() / "pyopencl")) {
    if (file.filename() == "binary" && size_of_file(file) == binary.size() &&
        contents_of_file(file) == binary)
      return contents_of_file(file.parent_path() / "source.cl");
  }
  return "";
}

/// How OpenCV's libraries list their sources, as cv::ocl::internal::ProgramEntry.
enum OpenCvEntry { module_word, name_word, source_word, hash_word, entry_words };

/// One loaded library, or the program itself.
class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& object) {
    std::uintptr_t relocated_end = 0;
    for (const auto& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
      const std::uintptr_t start = object.dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO) relocated_end = start + segment.p_memsz;
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) continue;
      ((segment.p_flags & PF_W) != 0 ? variables_ : constants_)
          .push_back({start, start + segment.p_filesz});
    }
    for (Extent& extent : variables_) extent.start = std::max(extent.start, relocated_end);
  }

  /// The source of the entry whose cache file is MODULE--NAME_HASH.bin.
  std::string_view opencv_source(const std::string& file_name) const {
    constexpr std::size_t word_bytes = sizeof(std::uintptr_t);
    for (const Extent& extent : variables_) {
      for (std::uintptr_t at = (extent.start + word_bytes - 1) / word_bytes * word_bytes;
           at + entry_words * word_bytes <= extent.end; at += word_bytes) {
        const auto* entry = reinterpret_cast<const std::uintptr_t*>(at);  // NOLINT(*-int-to-ptr)
        const auto text = [&](OpenCvEntry word) { return std::string(text_at(entry[word])); };
        if (file_name.starts_with(text_at(entry[module_word])) &&
            file_name ==
                text(module_word) + "--" + text(name_word) + "_" + text(hash_word) + ".bin")
          return text_at(entry[source_word]);
      }
    }
    return "";
  }

 private:
  struct Extent {
    std::uintptr_t start;
    std::uintptr_t end;
  };

  /// Empty unless the address is that of a constant.
  std::string_view text_at(std::uintptr_t address) const {
    for (const Extent& extent : constants_) {
      if (address < extent.start || address >= extent.end) continue;
      const auto* text = reinterpret_cast<const char*>(address);  // NOLINT(*-int-to-ptr)
      return {text, strnlen(text, extent.end - address)};
    }
    return "";
  }

  std::vector<Extent> constants_;
  std::vector<Extent> variables_;
};

/// A file of its cache holds the binaries of one source, which lies in one of its libraries.
std::string source_from_opencv(std::string_view binary) {
  struct Search {
    std::string file_name;
    std::string source;
  };
  const auto search_object = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    Search& search = *static_cast<Search*>(data);
    search.source = LoadedObject(*object).opencv_source(search.file_name);
    return search.source.empty() ? 0 : 1;
  };
  for (const fs::path& file : files_below(opencv_cache())) {
    if (file.extension() != ".bin" || size_of_file(file) < binary.size()) continue;
    const std::string contents = contents_of_file(file);
    if (memmem(contents.data(), contents.size(), binary.data(), binary.size()) == nullptr) continue;
    Search search{file.filename()};
    if (dl_iterate_phdr(search_object, &search) != 0) return search.source;
  }
  return "";
}

}  // namespace

std::string source_of_cached(std::string_view binary) {
  // It is never destroyed, since programs call OpenCL from their own destructors.
  static auto& sources = *new std::map<std::uint64_t, std::string>;
  static std::mutex mutex;
  if (binary.empty()) return "";
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = sources.try_emplace(hash_of(binary));
  if (is_new) entry->second = source_from_pyopencl(binary);
  if (is_new && entry->second.empty()) entry->second = source_from_opencv(binary);
  return entry->second;
}

}  // namespace clcompare::layer
