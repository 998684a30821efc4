#pragma once

#include <cstddef>
#include <cstdint>

// xxHash chooses its vectors when it is compiled, so each width takes a file. Both give one hash.

namespace clcompare::layer {

/// Only for a processor that has AVX2, on which it is over twice as fast.
std::uint64_t hash_with_wide_vectors(const char* bytes, std::size_t size, std::uint64_t seed);

}  // namespace clcompare::layer
