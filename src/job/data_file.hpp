#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "clcompare/job/instance.hpp"
#include "job/npy_header.hpp"

namespace clcompare {

/// Where a buffer's elements lie in a .npy or raw file.
struct DataLayout {
  std::int64_t offset_bytes = 0;
  std::int64_t size_bytes = 0;
  bool swap_bytes = false;
  std::vector<NpyField> fields;  ///< of a structured array: one for each of the buffer's
};

/// Throws an InputError unless the path names a regular file.
std::int64_t data_file_bytes(const std::filesystem::path& path);

/// Checks a file's type and length against the buffer, and reads no more than its header.
DataLayout inspect_data_file(const std::filesystem::path& path, const Buffer& buffer);

/// Moves three-lane vectors that lie packed at the start of `memory` to their places, and zeroes
/// the fourth lane of each.
void pad_three_lanes(const Buffer& buffer, std::span<std::byte> memory);

}  // namespace clcompare
