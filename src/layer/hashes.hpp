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
};

/// hash_of the bytes, xor the context. A large copy gets 0 until a glimpse of one of its size has
/// repeated. Where whole hashes then bear the glimpses out, most copies are known by a glimpse
/// alone.
std::uint64_t hash_of_copy(const HostBytes& bytes, std::uint64_t context);

/// The same for memory that the program may have freed by now, which then gives 0.
std::uint64_t hash_of_past_copy(const HostBytes& bytes, std::uint64_t context);

}  // namespace clcompare::layer
