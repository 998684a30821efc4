#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "diagnosis/line_rules.hpp"

namespace clcompare {
namespace {

/// The share of a use's accesses that keeping the data would save.
double avoidable_share(const ArrayUse& use) {
  const Counts& counts = use.counts;
  if (use.space != MemorySpace::global || counts.global_accesses <= 0 || is_scattered(use))
    return 0;
  return (counts.item_repeats + counts.group_repeats) / counts.global_accesses;
}

void keep_data(const InspectedKernel& /*kernel*/, InspectedLine& line) {
  for (ArrayUse& use : line.arrays) {
    const double share = avoidable_share(use);
    if (share <= 0) continue;
    Counts& counts = use.counts;
    // What a work-item keeps in a register is free. A tile must still be read, though less often
    // where each work-item works out several results.
    const double from_tile = knob("TILE", 0.4) * counts.group_repeats / counts.global_accesses;
    const double requests_saved = (share - from_tile) * counts.global_requests;
    line.counts.instructions = std::max(line.counts.instructions * knob("IF", 0.25),
                                        line.counts.instructions - knob("IS", 3) * requests_saved);
    counts.global_passes = (1 - share) * counts.global_passes +
                           from_tile * std::max(counts.global_requests, counts.ideal_segments / 4);
    counts.fetched_segments = std::max(
        counts.memory_segments, std::min(counts.fetched_segments, (1 - share) * counts.segments));
    counts.segments *= 1 - share;
    counts.ideal_segments *= 1 - share;
  }
}

Explanation explain_repeats(const InspectedKernel& kernel, const InspectedLine& line) {
  const ArrayUse& use = worst_use(line, [](const ArrayUse& one) {
    return avoidable_share(one) * (one.counts.global_passes + one.counts.fetched_segments);
  });
  const Counts& counts = use.counts;
  const bool reads = use.kind == UseKind::read;
  const bool by_item = counts.item_repeats >= counts.group_repeats;
  Explanation text{fmt::format("`{}` {} the same elements of `{}` again and again.",
                               kernel.inspection.kernel, reads ? "reads" : "writes", use.array),
                   fmt::format("Of its {} {}, {} go to an element that the same {} has {} before.",
                               format_count(counts.global_accesses), reads ? "reads" : "writes",
                               format_share(avoidable_share(use)),
                               by_item ? "work-item" : "work-group", reads ? "read" : "written")};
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
