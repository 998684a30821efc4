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
constexpr std::size_t most_glimpses = 65536;

// To hash a copy takes about as long as to make it. So that is done in bursts, which test the
// glimpses.
constexpr std::int64_t burst_copies = 8;
constexpr std::int64_t burst_period = 128;

/// Gives the bytes at an address, or nothing if they cannot be read.
using ReadPart = std::function<std::string_view(const char* address, std::size_t size)>;

const char* row_of(const HostBytes& bytes, std::uint64_t row) {
  return static_cast<const char*>(bytes.start) + row * bytes.row_pitch;
}

/// A hash of a few small parts.
std::uint64_t glimpse_of(const HostBytes& bytes, const ReadPart& read) {
  std::uint64_t glimpse = bytes.size();
  for (std::uint64_t part = 0; part < glimpse_parts; ++part) {
    const std::uint64_t place = bytes.size() / glimpse_parts * part;
    const std::uint64_t column = place % bytes.row_bytes;
    glimpse = hash_of(read(row_of(bytes, place / bytes.row_bytes) + column,
                           std::min(glimpse_part_bytes, bytes.row_bytes - column)),
                      glimpse);
  }
  return glimpse;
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

std::uint64_t hash_if_worth_it(const HostBytes& bytes, std::uint64_t context,
                               const ReadPart& read) {
  if (bytes.start == nullptr || bytes.size() == 0) return 0;
  if (bytes.size() <= always_hashed_bytes) return hash_rows(bytes, context, read);
  const std::uint64_t glimpse = glimpse_of(bytes, read) ^ context;
  State& known = state();
  std::unique_lock lock(known.mutex);
  if (known.glimpses.size() >= most_glimpses) known.glimpses.clear();
  const auto [entry, is_new] = known.glimpses.try_emplace(glimpse, 0);
  const std::uint64_t earlier = entry->second;
  if (is_new && !known.repeated_sizes.contains(bytes.size())) return 0;
  RepeatedSize& size = known.repeated_sizes[bytes.size()];
  if (size.copies++ % burst_period >= burst_copies) {
    if (!size.trusts_glimpses()) return 0;
    return earlier == 0 ? glimpse : earlier;
  }

  lock.unlock();
  const std::uint64_t hash = hash_rows(bytes, context, read);
  lock.lock();
  known.glimpses[glimpse] = hash;
  if (earlier == 0 || hash == 0) return hash;
  if (hash != earlier) size.has_false_glimpse = true;
  if (hash == earlier) ++size.true_glimpses;
  if (hash == earlier && !size.trusts_glimpses()) size.copies = 0;  // The burst goes on.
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
