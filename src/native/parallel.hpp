#pragma once

#include <algorithm>
#include <cstdint>

namespace clcompare::native {

/// The half-open range [begin, end).
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// One of `parts` near-equal pieces of [0, count). Each begins at a multiple of `grain`, so that
/// pieces can stay aligned and share no cache line. A piece may be empty.
inline Range part_of(std::int64_t count, std::int64_t grain, int part, int parts) {
  const std::int64_t grains = (count + grain - 1) / grain;
  const auto start = [&](int index) { return std::min(count, grains * index / parts * grain); };
  return {start(part), start(part + 1)};
}

/// Calls body(range) for one piece of [0, count) on each thread. A thread gets the same piece in
/// every call, so its data stays in its cache. One thread makes no call to OpenMP.
template <typename Body>
void parallel_ranges(int threads, std::int64_t count, std::int64_t grain, const Body& body) {
  if (threads == 1) return body(Range{0, count});
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int part = 0; part < threads; ++part) body(part_of(count, grain, part, threads));
}

/// Like parallel_ranges, and adds up what the calls return.
template <typename Body>
double parallel_sum(int threads, std::int64_t count, std::int64_t grain, const Body& body) {
  if (threads == 1) return body(Range{0, count});
  double sum = 0;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : sum)
  for (int part = 0; part < threads; ++part) sum += body(part_of(count, grain, part, threads));
  return sum;
}

/// Calls body(index) for each index in [0, count), handing the next one to whichever thread is
/// free: for pieces of uneven cost.
template <typename Body>
void parallel_each(int threads, std::int64_t count, const Body& body) {
  if (threads == 1) {
    for (std::int64_t index = 0; index < count; ++index) body(index);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::int64_t index = 0; index < count; ++index) body(index);
}

}  // namespace clcompare::native
