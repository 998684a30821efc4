#include "simulate/lines.hpp"

#include <algorithm>

namespace clcompare::simulate {
namespace {

using Lines = std::map<Place, InspectedLine>;

/// An instruction uses a spilled value about as often as live values are spilled.
void add_spills(const Stretch& stretch, double instructions, int lanes, InspectedLine& line) {
  const double requests = instructions * stretch.spilled_words / (stretch.spilled_words + 255);
  if (line.arrays.empty())
    line.arrays.push_back(
        {.space = MemorySpace::private_array, .kind = UseKind::write, .element_bytes = 4});
  ArrayUse& spills = line.arrays.front();
  spills.array_bytes = std::max<std::int64_t>(spills.array_bytes, 4L * stretch.spilled_words);
  spills.counts.private_requests += requests;
  spills.counts.private_segments += requests * 4 * lanes / segment_bytes;
}

void add_stretch(const Stretch& stretch, const StretchTally& tally, int lanes, Lines& lines) {
  for (const auto& [place, operation] : stretch.steps) {
    if (tally.runs == 0 || operation.counts.instructions == 0) continue;
    InspectedLine& line = lines[place];
    Counts counts;
    add(counts, operation.counts, tally.runs);
    counts.flops = operation.counts.flops * tally.lanes;
    counts.busy_lanes = operation.counts.instructions * tally.lanes;
    add(line.counts, counts);
    const std::string& name = operation.costly_name;
    if (!name.empty() && std::ranges::count(line.functions, name) == 0)
      line.functions.push_back(name);
    if (stretch.spilled_words > 0) add_spills(stretch, counts.instructions, lanes, line);
  }
  if (tally.idle > 0) lines[stretch.steps.back().place].counts.idle_instructions += tally.idle;
}

/// Each group counts what is new to it, but a launch needs no more of an array than there is.
void cap_at_array_sizes(std::vector<MemoryWatch::PlacedUse>& uses, double Counts::*field,
                        double unit_bytes) {
  const auto key_of = [](const ArrayUse& use) {
    return std::pair(use.array, use.kind == UseKind::read);
  };
  std::map<std::pair<std::string, bool>, double> total_bytes;
  for (const auto& [place, use] : uses) total_bytes[key_of(use)] += use.counts.*field * unit_bytes;
  for (auto& [place, use] : uses) {
    const double total = total_bytes[key_of(use)];
    if (total > use.array_bytes) use.counts.*field *= use.array_bytes / total;
  }
}

}  // namespace

Inspection sum_by_line(const SampledLaunch& sampled, const KernelCode& code,
                       const MemoryWatch& watch) {
  Lines lines;
  for (std::size_t i = 0; i < code.stretches.size(); ++i)
    add_stretch(code.stretches[i], sampled.tally.stretches[i], sampled.sample.lanes, lines);
  auto uses = watch.uses;
  uses.resize(sampled.tally.uses.size());
  for (std::size_t i = 0; i < uses.size(); ++i) {
    ArrayUse& use = uses[i].use;
    use.counts = sampled.tally.uses[i];
    use.counts.atomic_queue = watch.atomics.longest_queue(i, sampled.scale);
    watch.patterns.describe(i, use);
  }
  cap_at_array_sizes(uses, &Counts::needed_bytes, 1);
  cap_at_array_sizes(uses, &Counts::memory_segments, segment_bytes);
  for (const auto& [place, use] : uses) lines[place].arrays.push_back(use);

  Inspection inspection{.sample = sampled.sample};
  if (watch.finder) inspection.faults = watch.finder->faults;
  for (auto& [place, line] : lines) {
    line.file = place.file;
    line.line = place.line;
    for (const ArrayUse& use : line.arrays) add(line.counts, use.counts);
    inspection.lines.push_back(std::move(line));
  }
  return inspection;
}

}  // namespace clcompare::simulate
