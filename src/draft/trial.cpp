#include "draft/trial.hpp"

#include <bit>
#include <unordered_map>

#include "clcompare/job/job.hpp"

namespace clcompare {
namespace {

class FootprintWatcher {
 public:
  explicit FootprintWatcher(std::map<std::string, Footprint>& footprints)
      : footprints_(footprints) {}

  void operator()(const std::string& array, UseKind kind, std::int64_t offset,
                  std::int64_t size_bytes) {
    Footprint& footprint = footprints_[array];
    footprint.end_bytes = std::max(footprint.end_bytes, offset + size_bytes);
    if (kind == UseKind::read && footprint.reads_fill) return;
    auto& blocks = written_[&footprint];
    for (std::int64_t at = offset; at < offset + size_bytes; ++at) {
      std::uint64_t& block = blocks[at / 64];
      const std::uint64_t bit = std::uint64_t{1} << (at % 64);
      if ((block & bit) != 0) continue;
      footprint.reads_fill |= kind != UseKind::write;
      if (kind == UseKind::read) return;
      block |= bit;
      ++footprint.written_bytes;
    }
  }

 private:
  std::map<std::string, Footprint>& footprints_;
  std::map<const Footprint*, std::unordered_map<std::int64_t, std::uint64_t>> written_;
};

}  // namespace

SketchTrial try_sketch(Sketch sketch, const Program& program, std::int64_t n, std::int64_t budget,
                       const TrialRunner& run) {
  for (SketchArray& array : sketch.arrays) {
    array.count.reset();
    array.is_all_written = false;
  }
  SketchTrial trial;
  try {
    const Job job = job_from_text(job_text_of(sketch, program), program.folder / "draft.toml");
    const Instance instance = instantiate(job, {.variant = "default", .n = n});
    for (const Inspection& launch : run(instance, budget, FootprintWatcher(trial.footprints))) {
      const Sample& sample = launch.sample;
      if (sample.is_cut_short) trial.failure = "a work-item did not end";
      trial.is_whole &= sample.groups == sample.of_groups && !sample.skips_iterations;
      trial.cost += sample.instructions;
      trial.lines += launch.lines.size();
      std::ranges::copy(launch.faults, std::back_inserter(trial.faults));
      for (const InspectedLine& line : launch.lines) {
        trial.accesses += line.counts.global_accesses;
        trial.instructions += line.counts.busy_lanes;
      }
    }
  } catch (const std::runtime_error& error) {
    trial.failure = error.what();
  }
  return trial;
}

std::int64_t elements_needed(const SketchArray& array, const SketchTrial& trial) {
  const auto footprint = trial.footprints.find(array.name);
  if (footprint == trial.footprints.end()) return 0;
  return (footprint->second.end_bytes + unit_bytes(array) - 1) / unit_bytes(array);
}

}  // namespace clcompare
