#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clcompare {

/// A text file's contents, less a UTF-8 byte-order mark. Throws an InputError if the file cannot
/// be read or is longer than `limit_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::int64_t limit_bytes);

/// Replaces a file in one step, so that a failure or a kill leaves the old one whole. A device or
/// a pipe is written in place. Throws an InputError.
void write_file_atomically(const std::filesystem::path& path, std::string_view contents);

/// Throws the InputError that write_file_atomically would, without touching the file.
void require_writable(const std::filesystem::path& path);

/// Creates a folder and those above it. Throws an InputError.
void create_folders(const std::filesystem::path& path);

/// Creates a folder that only the user can enter, and usual ones above it. Gives false if its name
/// is taken. Throws an InputError.
bool create_private_folder(const std::filesystem::path& path);

/// Tries to lock a file or a folder, until this goes out of scope or the process dies.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  // Neither is so where the file is missing, or its file system has no locks.
  bool is_held() const;
  bool is_held_by_another() const;

 private:
  int descriptor_ = -1;
  int error_ = 0;
};

/// A new private folder, removed with its contents when this goes out of scope, or after a kill by
/// the next run. Throws an InputError if there is no place for it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace clcompare
