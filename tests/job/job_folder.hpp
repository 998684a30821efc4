#pragma once

#include <string>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/files.hpp"
#include "clcompare/job/job.hpp"

namespace clcompare {

/// A temporary folder with a kernel, k.cl, in which tests write and load job.toml.
class TestJobFolder {
 public:
  TestJobFolder() { write("k.cl", "__kernel void k(__global float* x) { x[0] = TILE; }"); }

  std::filesystem::path write(const std::string& name, std::string_view contents) const {
    auto path = folder_.path() / name;
    std::filesystem::create_directories(path.parent_path());
    write_file_atomically(path, contents);
    return path;
  }

  const std::filesystem::path& path() const { return folder_.path(); }

  Job load(const std::string& text) const { return load_job(write("job.toml", text)); }

  /// The first candidate of the first variant, at the default size.
  Instance first_instance(const std::string& text) const {
    const auto job = load(text);
    return instantiate(job, {.variant = job.variants[0].name,
                             .n = job.size.default_size,
                             .precision = job.precisions[0]});
  }

 private:
  TemporaryFolder folder_;
};

/// The message of the InputError that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

inline std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace clcompare
