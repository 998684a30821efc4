#include <algorithm>
#include <cmath>
#include <set>

#include "clcompare/core/units.hpp"
#include "plan/roofs/probes.hpp"

namespace clcompare {
namespace {

/// 512 MiB, which a GPU needs to hide the launch. A CPU gets half if its caches help no more there.
std::int64_t streamed_bytes(const Prober& prober, const Roofs& roofs) {
  for (const WorkingSetPoint& point : roofs.working_sets) {
    if (prober.is_cpu() && point.size_bytes == 256 * mebi &&
        point.bytes_per_s < 1.15 * *roofs.memory_bytes_per_s)
      return point.size_bytes;
  }
  return std::min(roofs.working_sets.back().size_bytes, 512 * mebi);
}

}  // namespace

void measure_intensities(Prober& prober, Roofs& roofs) {
  constexpr double intensity_of_a_round = 2.0 / sizeof(float);
  const Job job = load_job("probes/intensity");
  const double ridge = *roofs.f32_flops_per_s / *roofs.memory_bytes_per_s;
  std::set<std::int64_t> round_counts;
  for (const double share : {0.125, 0.5, 1.0, 2.0, 8.0}) {
    round_counts.insert(
        std::clamp(std::llround(share * ridge / intensity_of_a_round), 1LL, 1024LL));
  }
  for (const std::int64_t rounds : round_counts) {
    const double intensity = rounds * intensity_of_a_round;
    double size_bytes = streamed_bytes(prober, roofs);
    // Well past the ridge it no longer matters where the data lies, and less of it saves time.
    if (intensity > 3 * ridge) {
      size_bytes =
          std::min(size_bytes, std::ceil(prober.launch_s() * *roofs.f32_flops_per_s / intensity));
    }
    size_bytes =
        std::min(size_bytes, std::ceil(longest_probe_s * *roofs.f32_flops_per_s / intensity));
    Task task =
        prober.task(size_bytes, {{"rounds", rounds}, {"group", prober.group()}}, Effort::point);
    task.tuning = {{"VECTOR_BYTES", std::to_string(prober.vector_bytes)}};
    task.transfer = Transfer::pinned;  // Each point uploads the same data again.
    const Case measured = prober.run(job, task);
    roofs.intensities.push_back({intensity, *measured.flops / fastest_s(measured)});
    roofs.f32_flops_per_s = std::max(*roofs.f32_flops_per_s, roofs.intensities.back().flops_per_s);
    // This is one more look at memory, and the machine may be quieter now.
    if (WorkingSetPoint& top = roofs.working_sets.back(); size_bytes == top.size_bytes) {
      top.bytes_per_s = std::max(top.bytes_per_s, *measured.bytes / fastest_s(measured));
      roofs.memory_bytes_per_s = top.bytes_per_s;
    }
  }
}

}  // namespace clcompare
