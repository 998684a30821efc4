#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clcompare::layer {

std::uint64_t hash_of(std::string_view text, std::uint64_t seed = 0);

/// The host's end of a copy: rows of bytes, which a buffer has one of.
struct HostBytes {
  const void* start = nullptr;
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t row_pitch = 0;

  std::uint64_t size() const { return row_bytes * rows; }
  std::uint64_t extent() const { return row_pitch * (rows - 1) + row_bytes; }
};

/// A hash of all the bytes, xor the context.
std::uint64_t hash_of_whole(const HostBytes& bytes, std::uint64_t context);

/// The same, but a large copy gets 0, which equals nothing, unless a glimpse of a few parts
/// suggests that it repeats.
std::uint64_t hash_of_copy(const HostBytes& bytes, std::uint64_t context);

/// The same for memory that the program may have freed by now, which then gives 0.
std::uint64_t hash_of_past_copy(const HostBytes& bytes, std::uint64_t context);

}  // namespace clcompare::layer
