#include "layer/wide_hash.hpp"

#define XXH_INLINE_ALL
#define XXH_PREFETCH_DIST 2048  // What is hashed is seldom in a cache.
#include <xxhash.h>

namespace clcompare::layer {

std::uint64_t hash_with_wide_vectors(const char* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace clcompare::layer
