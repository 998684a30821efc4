#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "clcompare/layer/log_format.hpp"

namespace clcompare::layer {

/// One process's files. Records lie in a shared mapping, so a crash or a kill loses none. No
/// descriptor stays open, since the program could close it, or count on its number.
class Log {
 public:
  explicit Log(const std::string& folder);

  const std::string& name() const { return name_; }
  Header& header() { return *header_; }

  /// A zeroed record that stays valid for ever. If the log is full, it is one that nobody reads.
  Record& add_record();

  void add_note(const DeviceNote& note) const;
  void add_note(const KindNote& note) const;
  void add_build_log(std::string_view text) const;
  void add_stack(std::string_view entries) const;

 private:
  void* map_part(std::int64_t offset_bytes, std::int64_t size_bytes) const;

  std::string name_;
  std::string path_;
  Header* header_ = nullptr;
  std::mutex mutex_;
  Record* block_ = nullptr;
};

/// Whether all of it was written.
bool append_to_file(const std::string& path, std::string_view bytes);

std::string_view bytes_of(const auto& note) {
  return {reinterpret_cast<const char*>(&note), sizeof note};
}

}  // namespace clcompare::layer
