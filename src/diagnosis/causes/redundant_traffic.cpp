#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "diagnosis/line_rules.hpp"

namespace clcompare {
namespace {

/// A tile must still be read, though less often where each work-item works out several results.
constexpr double tile_share = 0.25;

/// An access and the work on its address.
constexpr double instructions_for_a_request = 2;

/// The share of a use's accesses that go to an element which the launch has used before.
double avoidable_share(const ArrayUse& use) {
  const double asked_bytes = use.counts.global_accesses * static_cast<double>(use.element_bytes);
  if (use.space != MemorySpace::global || use.kind == UseKind::atomic || asked_bytes <= 0 ||
      is_scattered(use))
    return 0;
  return std::max(0.0, 1 - use.counts.needed_bytes / asked_bytes);
}

void keep_data(const InspectedKernel& kernel, InspectedLine& line) {
  for (ArrayUse& use : line.arrays) {
    const double share = avoidable_share(use);
    if (share <= 0) continue;
    Counts& counts = use.counts;
    // What a work-item has used itself it can keep in a register, which is free.
    // On Mali a tile is no faster than the array itself.
    const double from_tile = (is_mali(kernel.device) ? 1 : tile_share) *
                             std::max(0.0, share - counts.item_repeats / counts.global_accesses);
    const double left = 1 - share + from_tile;
    line.counts.instructions =
        std::max(0.0, line.counts.instructions -
                          instructions_for_a_request * (1 - left) * counts.global_requests);
    counts.global_passes *= left;
    counts.fetched_segments =
        std::max(counts.memory_segments, std::min(counts.fetched_segments, left * counts.segments));
    counts.segments *= left;
    counts.ideal_segments *= left;
  }
}

/// The different elements that the whole kernel uses in the same way.
double elements_needed(const Inspection& inspection, const ArrayUse& use) {
  double bytes = 0;
  for (const InspectedLine& line : inspection.lines) {
    for (const ArrayUse& other : line.arrays) {
      if (other.array == use.array && other.kind == use.kind) bytes += other.counts.needed_bytes;
    }
  }
  return bytes / static_cast<double>(use.element_bytes);
}

Explanation explain_repeats(const InspectedKernel& kernel, const InspectedLine& line) {
  const ArrayUse use = worst_use(line, [](const ArrayUse& one) {
    return avoidable_share(one) * (one.counts.global_passes + one.counts.fetched_segments);
  });
  const Counts& counts = use.counts;
  const bool reads = use.kind == UseKind::read;
  const bool by_item = is_mali(kernel.device) ||
                       2 * counts.item_repeats >= avoidable_share(use) * counts.global_accesses;
  const char* verb = reads ? "reads" : "writes";
  Explanation text{fmt::format("`{}` {} the same elements of `{}` again and again.",
                               kernel.inspection.kernel, verb, use.array),
                   fmt::format("This line makes {} {} of {} different elements, and {}.",
                               format_count(counts.global_accesses), verb,
                               format_count(elements_needed(kernel.inspection, use)),
                               by_item ? "each work-item comes back to its own elements"
                                       : "many work-items use each element")};
  if (!by_item) {
    text.advice = fmt::format(
        "Let each work-group copy the part of `{}` that it needs into a __local array, call "
        "barrier(), and "
        "work from that. Most is gained if each work-item also works out several neighbouring "
        "results from "
        "values that it keeps in variables.",
        use.array);
  } else if (reads) {
    text.advice = fmt::format(
        "Read each element of `{}` once into a private variable, and reuse it, or what was worked "
        "out from "
        "it. The compiler cannot do that for you while a write through another pointer might "
        "change it.",
        use.array);
  } else {
    text.advice = fmt::format(
        "Keep the running value in a private variable, and write it to `{}` once, after the loop.",
        use.array);
  }
  return text;
}

}  // namespace

const LineRule redundant_traffic_rule{FindingCode::redundant_traffic, "repeated accesses",
                                      keep_data, explain_repeats};

}  // namespace clcompare
