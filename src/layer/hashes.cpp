#include "layer/hashes.hpp"

#include <algorithm>
#include <cstdlib>

#include <sys/uio.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "layer/state.hpp"
#include "layer/wide_hash.hpp"

namespace clcompare::layer {
namespace {

constexpr std::uint64_t always_hashed_bytes = 65536;
constexpr std::uint64_t part_bytes = 65536;
constexpr std::uint64_t glimpse_parts = 16;
constexpr std::uint64_t glimpse_part_bytes = 64;
constexpr std::size_t most_glimpses = 65536;

// To hash a copy takes about half as long as to make it, so a large one is hashed only where that
// may find a repeat. A copy that is not hashed is never called the same as another.
constexpr std::int64_t patience = 16;
constexpr std::int64_t retry_period = 64;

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

/// It is a chain over parts of one size, wherever the rows end, so that an image has the hash of a
/// buffer with its bytes.
std::uint64_t hash_rows(const HostBytes& bytes, std::uint64_t context, const ReadPart& read) {
  const bool is_one_row = bytes.rows == 1 || bytes.row_pitch == bytes.row_bytes;
  const std::uint64_t row_bytes = is_one_row ? bytes.size() : bytes.row_bytes;
  std::uint64_t hash = 0;
  std::string joined;
  for (std::uint64_t done = 0; done < bytes.size();) {
    const std::uint64_t whole_bytes = std::min(part_bytes, bytes.size() - (done - joined.size()));
    const std::uint64_t column = done % row_bytes;
    const auto piece = read(row_of(bytes, done / row_bytes) + column,
                            std::min(whole_bytes - joined.size(), row_bytes - column));
    if (piece.empty()) return 0;
    done += piece.size();
    if (piece.size() < whole_bytes && (joined += piece).size() < whole_bytes) continue;
    hash = hash_of(joined.empty() ? piece : joined, hash);
    joined.clear();
  }
  return hash ^ context;
}

std::string_view read_in_place(const char* address, std::size_t size) { return {address, size}; }

/// A glimpse that repeats is worth a hash until many have come to nothing. So are the next new
/// copies of its size, since a readback shows its worth only when it is sent again.
bool is_worth_a_hash(std::uint64_t glimpse, std::uint64_t size_bytes) {
  State& known = state();
  const std::lock_guard lock(known.mutex);
  if (known.glimpses.size() >= most_glimpses) known.glimpses.clear();
  const auto [entry, is_new] = known.glimpses.try_emplace(glimpse);
  if (is_new) {
    const auto ahead = known.hashes_ahead.find(size_bytes);
    return ahead != known.hashes_ahead.end() && ahead->second-- > 0;
  }
  if (entry->second.misses++ % retry_period >= patience) return false;
  known.hashes_ahead[size_bytes] = patience;
  return true;
}

std::uint64_t hash_if_worth_it(const HostBytes& bytes, std::uint64_t context,
                               const ReadPart& read) {
  static const bool is_off = std::getenv(no_hashes_variable) != nullptr;
  if (is_off || bytes.start == nullptr || bytes.size() == 0) return 0;
  if (bytes.size() <= always_hashed_bytes) return hash_rows(bytes, context, read);
  const std::uint64_t glimpse = glimpse_of(bytes, read) ^ context;
  if (!is_worth_a_hash(glimpse, bytes.size())) return 0;
  const std::uint64_t hash = hash_rows(bytes, context, read);
  State& known = state();
  const std::lock_guard lock(known.mutex);
  if (known.whole_hashes.size() >= most_glimpses) known.whole_hashes.clear();
  if (!known.whole_hashes.insert(hash).second) known.glimpses[glimpse].misses = 0;
  return hash;
}

}  // namespace

std::uint64_t hash_of(std::string_view text, std::uint64_t seed) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return hash_with_wide_vectors(text.data(), text.size(), seed);
#endif
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

std::uint64_t hash_of_whole(const HostBytes& bytes, std::uint64_t context) {
  return hash_rows(bytes, context, read_in_place);
}

std::uint64_t hash_of_copy(const HostBytes& bytes, std::uint64_t context) {
  return hash_if_worth_it(bytes, context, read_in_place);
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
