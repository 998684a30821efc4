#pragma once

#include <cstdint>

namespace clcompare::native {

/// Streaming stores go round the caches, and so spare the read of each line that is overwritten.
/// They win only on data that no cache holds. Reported cache sizes cannot tell where that starts,
/// so a workload offers a baseline for each kind, and the faster one counts.
enum class Stores { cached, streaming };

/// Elements in a cache line. Threads that split an array at multiples of it share no line.
template <typename Element>
inline constexpr std::int64_t line_elements = 64 / sizeof(Element);

}  // namespace clcompare::native
