#include "layer/hashes.hpp"

#include <algorithm>

#include <sys/uio.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "layer/state.hpp"

namespace clcompare::layer {
namespace {

constexpr std::uint64_t always_hashed_bytes = 65536;
constexpr std::uint64_t glimpse_parts = 16;
constexpr std::uint64_t glimpse_part_bytes = 64;
constexpr std::size_t most_seen_hashes = 65536;

// Where only the glimpses repeat, a burst of copies is hashed now and then.
constexpr std::int64_t burst_copies = 8;
constexpr std::int64_t burst_period = 128;

/// Gives the bytes at an address, or nothing if they cannot be read.
using ReadPart = std::function<std::string_view(const char* address, std::size_t size)>;

const char* row_of(const HostBytes& bytes, std::uint64_t row) {
  return static_cast<const char*>(bytes.start) + row * bytes.row_pitch;
}

bool was_seen(std::uint64_t hash) {
  if (state().seen_hashes.size() == most_seen_hashes) state().seen_hashes.clear();
  return !state().seen_hashes.insert(hash).second;
}

bool is_worth_hashing(const HostBytes& bytes, const ReadPart& read) {
  std::uint64_t glimpse = bytes.size();
  for (std::uint64_t part = 0; part < glimpse_parts; ++part) {
    const std::uint64_t place = bytes.size() / glimpse_parts * part;
    const std::uint64_t column = place % bytes.row_bytes;
    glimpse = hash_of(read(row_of(bytes, place / bytes.row_bytes) + column,
                           std::min(glimpse_part_bytes, bytes.row_bytes - column)),
                      glimpse);
  }
  const std::lock_guard lock(state().mutex);
  auto& sizes = state().copies_since_repeat;
  if (was_seen(glimpse)) sizes.try_emplace(bytes.size(), 0);
  const auto size = sizes.find(bytes.size());
  return size != sizes.end() && size->second++ % burst_period < burst_copies;
}

std::uint64_t hash_rows(const HostBytes& bytes, std::uint64_t context, const ReadPart& read) {
  XXH3_state_t hash;
  XXH3_INITSTATE(&hash);
  XXH3_64bits_reset(&hash);
  for (std::uint64_t row = 0; row < bytes.rows; ++row) {
    for (std::uint64_t done = 0; done < bytes.row_bytes; done += always_hashed_bytes) {
      const auto part =
          read(row_of(bytes, row) + done, std::min(always_hashed_bytes, bytes.row_bytes - done));
      if (part.empty()) return 0;
      XXH3_64bits_update(&hash, part.data(), part.size());
    }
  }
  return XXH3_64bits_digest(&hash) ^ context;
}

std::uint64_t hash_if_worth_it(const HostBytes& bytes, std::uint64_t context, const ReadPart& read) {
  if (bytes.start == nullptr || bytes.size() == 0) return 0;
  if (bytes.size() <= always_hashed_bytes) return hash_rows(bytes, context, read);
  if (!is_worth_hashing(bytes, read)) return 0;
  const std::uint64_t hash = hash_rows(bytes, context, read);
  const std::lock_guard lock(state().mutex);
  if (was_seen(hash)) state().copies_since_repeat[bytes.size()] = 0;
  return hash;
}

}  // namespace

std::uint64_t hash_of(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint64_t hash_of_copy(const HostBytes& bytes, std::uint64_t context) {
  return hash_if_worth_it(bytes, context, [](const char* address, std::size_t size) {
    return std::string_view(address, size);
  });
}

std::uint64_t hash_of_past_copy(const HostBytes& bytes, std::uint64_t context) {
  std::string part;
  return hash_if_worth_it(bytes, context, [&](const char* address, std::size_t size) {
    part.resize(size);
    const iovec to{part.data(), size};
    const iovec from{const_cast<char*>(address), size};
    const bool is_whole = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == std::ssize(part);
    return is_whole ? std::string_view(part) : std::string_view();
  });
}

}  // namespace clcompare::layer
