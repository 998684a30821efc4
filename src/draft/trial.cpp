#include "draft/trial.hpp"

#include <functional>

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

  void find_gaps() {
    for (const auto& [footprint, blocks] : written_) {
      std::optional<std::int64_t> last;
      for (const auto& [block, bits] : blocks) {
        for (int bit = 0; bit < 64; ++bit) {
          if ((bits >> bit & 1) == 0) continue;
          const std::int64_t at = 64 * block + bit;
          if (last && at > *last + 1) footprint->gaps.insert(at - *last - 1);
          last = at;
        }
      }
    }
  }

 private:
  std::map<std::string, Footprint>& footprints_;
  std::map<Footprint*, std::map<std::int64_t, std::uint64_t>> written_;  ///< a bit for each byte
};

bool is_steered_by_output(const Sketch& sketch, const SketchLaunch& launch) {
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const auto array = launch.arguments[i].array;
    const ParameterUse& use = launch.kernel.uses[i];
    if (array && use.steers && !use.is_written && sketch.arrays[*array].use.is_written) return true;
  }
  return false;
}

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
    FootprintWatcher watcher(trial.footprints);
    const auto launches = run(instance, budget, std::ref(watcher));
    watcher.find_gaps();
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const Inspection& launch = launches[i];
      const Sample& sample = launch.sample;
      trial.lacks_data |= !trial.is_whole && is_steered_by_output(sketch, sketch.launches.at(i));
      if (sample.is_cut_short && launch.faults.empty())
        trial.failure = "a work-item did not end, so the kernel may hang with these values";
      trial.is_whole &=
          sample.groups == sample.of_groups && !sample.skips_iterations && !sample.is_cut_short;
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
