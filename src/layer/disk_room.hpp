#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <sys/statvfs.h>

namespace clcompare::layer {

/// How much the files in a folder may hold, when they hold `used_bytes` now. The disk is the
/// program's, so they get a quarter of its room, and of the last 512 MiB only a twentieth.
inline std::int64_t allowed_bytes(const std::string& folder, std::int64_t used_bytes) {
  constexpr std::int64_t reserve_bytes = std::int64_t{512} << 20U;
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) != 0) return 0;
  if (disk.f_blocks == 0) return INT64_MAX;  // It has no size of its own.
  const std::int64_t room_bytes = disk.f_bavail * disk.f_frsize + used_bytes;
  return std::clamp(room_bytes - reserve_bytes, room_bytes / 20, room_bytes / 4);
}

}  // namespace clcompare::layer
