#include "clcompare/plan/roofs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "plan/probe.hpp"

namespace clcompare {
namespace {

// Long enough that the launch itself costs under 1% and 0.1%.
constexpr double curve_launch_s = 3e-3;
constexpr double roof_launch_s = 15e-3;

/// The access patterns of cl/probes/memory.toml, by their number of streams.
enum class Pattern { read = 1, copy = 2, add = 3 };

/// Drivers misreport their caches, so this goes by what exists: up to 60 MB on GPUs, and on CPUs
/// some hundreds, which grow with the cores.
std::int64_t beyond_the_caches_bytes(const Prober& prober) {
  return prober.is_cpu() && prober.compute_units() <= 8 ? 512 * mebi : gibi;
}

/// Ascending sizes that end at `last`, each `factor` times the one before.
std::vector<std::int64_t> sizes_up_to(std::int64_t last, std::int64_t least, std::int64_t factor) {
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = last; size >= least; size /= factor) sizes.push_back(size);
  std::ranges::reverse(sizes);
  return sizes;
}

/// The bandwidth of one pattern on one working set. `guess_bytes_per_s` sets the first try's
/// length.
double bandwidth(const Prober& prober, const Job& job, Pattern pattern, std::int64_t size_bytes,
                 double guess_bytes_per_s, double launch_s) {
  // Some GPUs allow no more groups than this along a range's second dimension.
  const std::int64_t most_passes = prober.is_cpu() ? mebi : 65535;
  auto passes = std::clamp<std::int64_t>(launch_s * guess_bytes_per_s / size_bytes, 1, most_passes);
  const Case measured = grow_to(launch_s, passes, most_passes, [&](std::int64_t count) {
    // Spare pieces even out the cores' loads, but with several passes they would sit in a cache.
    const std::int64_t pieces = prober.compute_units() * (count == 1 ? 64 : 1);
    Task task = prober.task(size_bytes, {{"streams", static_cast<int>(pattern)},
                                         {"passes", count},
                                         {"pieces", pieces},
                                         {"group", prober.group()}});
    task.variant = prober.is_cpu() ? "pieces" : "tiles";
    return prober.run(job, task);
  });
  return *measured.bytes / fastest_s(measured);
}

/// Climbs from the first cache to memory. A device that is small or slow ends the climb early.
void measure_memory(const Prober& prober, Roofs& roofs) {
  const Job job = load_job("probes/memory");
  const std::int64_t top_bytes = beyond_the_caches_bytes(prober);
  std::vector<WorkingSetPoint> curve;
  for (const std::int64_t size_bytes :
       sizes_up_to(top_bytes, (prober.is_cpu() ? 16 : 64) * kibi, prober.quick ? 4 : 2)) {
    const double guess = curve.empty() ? 0 : curve.back().bytes_per_s;
    if (!curve.empty() && size_bytes > longest_probe_s * guess) break;
    const bool is_top = size_bytes == top_bytes;
    const double launch_s = is_top && !prober.is_cpu() ? roof_launch_s : curve_launch_s;
    std::vector patterns{Pattern::read, Pattern::add};
    if (is_top) patterns.push_back(Pattern::copy);
    double best = 0;
    try {
      for (const Pattern pattern : patterns) {
        best = std::max(
            best, bandwidth(prober, job, pattern, size_bytes, std::max(best, guess), launch_s));
      }
    } catch (const ProbeFailure& failure) {
      if (failure.status != Status::skipped || curve.empty()) throw;
      break;
    }
    curve.push_back({size_bytes, best});
  }
  roofs.memory_bytes_per_s = curve.back().bytes_per_s;
  roofs.working_sets = std::move(curve);
}

/// How to run the multiply-add kernels on a device.
struct VectorWidth {
  int bytes = 0;
  std::int64_t amount = 1;  ///< of work that made a launch of the right length
};

void use_width(const Prober& prober, const VectorWidth& width, Task& task) {
  if (prober.device.type == DeviceType::native) return;
  task.tuning = Tuning{{"VECTOR_BYTES", std::to_string(width.bytes)}};
}

double flop_rate(const Prober& prober, Precision precision, VectorWidth& width) {
  constexpr std::int64_t most_rounds = 512;  // beyond this, more work means more work-groups
  const Job job = load_job("probes/peak");
  const Case measured = grow_to(roof_launch_s, width.amount, mebi, [&](std::int64_t amount) {
    const std::int64_t groups =
        prober.compute_units() * std::max<std::int64_t>(amount / most_rounds, 1);
    Task task =
        prober.task(groups, {{"rounds", std::min(amount, most_rounds)}, {"group", prober.group()}});
    task.precision = precision;
    use_width(prober, width, task);
    return prober.run(job, task);
  });
  return *measured.flops / fastest_s(measured);
}

/// Gives the width that won. The widest vectors overflow the registers of a CPU without AVX-512.
VectorWidth measure_f32(const Prober& prober, Roofs& roofs) {
  VectorWidth best{.bytes = prober.is_cpu() ? 64 : 16};
  roofs.f32_flops_per_s = flop_rate(prober, Precision::f32, best);
  if (prober.device.type == DeviceType::cpu) {
    VectorWidth narrow{.bytes = 32, .amount = best.amount};
    if (const double rate = flop_rate(prober, Precision::f32, narrow);
        rate > *roofs.f32_flops_per_s) {
      roofs.f32_flops_per_s = rate;
      best = narrow;
    }
  }
  return best;
}

void measure_f64(const Prober& prober, VectorWidth width, Roofs& roofs) {
  constexpr std::int64_t worst_penalty = 64;  // of doubles, on consumer GPUs
  width.amount = std::max<std::int64_t>(width.amount / (prober.is_cpu() ? 2 : worst_penalty), 1);
  roofs.f64_flops_per_s = flop_rate(prober, Precision::f64, width);
}

void measure_intensities(const Prober& prober, const VectorWidth& width, Roofs& roofs) {
  const Job job = load_job("probes/intensity");
  constexpr double flops_per_byte_and_round = 2.0 / sizeof(float);
  const double ridge = *roofs.f32_flops_per_s / *roofs.memory_bytes_per_s;
  std::set<std::int64_t> round_counts;
  for (const double share :
       prober.quick ? std::vector{0.25, 4.0} : std::vector{0.125, 0.5, 1.0, 2.0, 8.0}) {
    round_counts.insert(
        std::clamp(std::llround(share * ridge / flops_per_byte_and_round), 1LL, 1024LL));
  }
  for (const std::int64_t rounds : round_counts) {
    // Well past the ridge it no longer matters where the data lies, and less of it saves time.
    std::int64_t size_bytes = roofs.working_sets.back().size_bytes;
    const double intensity = rounds * flops_per_byte_and_round;
    if (intensity > 3 * ridge) {
      size_bytes =
          std::min<double>(size_bytes, roof_launch_s * *roofs.f32_flops_per_s / intensity + 1);
    }
    Task task = prober.task(size_bytes, {{"rounds", rounds}, {"group", prober.group()}});
    use_width(prober, width, task);
    const Case measured = prober.run(job, task);
    roofs.intensities.push_back({intensity, *measured.flops / fastest_s(measured)});
  }
}

/// These are medians, unlike the other roofs: predictions add them up to a typical time.
void measure_link(const Prober& prober, Roofs& roofs) {
  constexpr std::int64_t word_bytes = 4;
  const Job job = load_job("probes/link");
  const auto copy = [&](std::int64_t size_bytes) {
    Task task = prober.task(size_bytes / word_bytes, {{"group", prober.wide_group()}});
    task.kernel_only = false;
    const Case measured = prober.run(job, task);
    roofs.transfers.push_back(
        {size_bytes, measured.to_device->median_s, measured.readback->median_s});
    return measured;
  };
  Case measured = copy(word_bytes);
  roofs.launch_s = measured.kernel->median_s;
  roofs.to_device_latency_s = measured.to_device->median_s;
  roofs.readback_latency_s = measured.readback->median_s;

  const std::int64_t factor = prober.quick ? 16 : 4;
  const std::int64_t top_bytes = (prober.quick || prober.is_cpu() ? 64 : 256) * mebi;
  for (const std::int64_t size_bytes : sizes_up_to(top_bytes, 4 * kibi, factor)) {
    try {
      measured = copy(size_bytes);
    } catch (const ProbeFailure& failure) {
      if (failure.status != Status::skipped || roofs.transfers.size() == 1) throw;
      break;
    }
    if (factor * measured.total->median_s > 2 * longest_probe_s) break;
  }
  const TransferPoint& largest = roofs.transfers.back();
  roofs.to_device_bytes_per_s = largest.size_bytes / largest.to_device_s;
  roofs.readback_bytes_per_s = largest.size_bytes / largest.readback_s;
}

}  // namespace

Roofs measure_roofs(Bench& bench, const Device& device, bool quick) {
  const Prober prober{bench, device, quick};
  Roofs roofs;
  const auto attempt = [&](const char* what, const auto& measure) {
    try {
      measure();
    } catch (const ProbeFailure& failure) {
      roofs.notes.push_back(fmt::format("no {}: its probe's status was {}", what, failure.what()));
    }
  };
  VectorWidth width{.bytes = 16};
  attempt("memory roof", [&] { measure_memory(prober, roofs); });
  attempt("f32 roof", [&] { width = measure_f32(prober, roofs); });
  if (device.has_fp64) {
    attempt("f64 roof", [&] { measure_f64(prober, width, roofs); });
  } else {
    roofs.notes.emplace_back("no f64 roof: the device has no double precision");
  }
  if (roofs.memory_bytes_per_s && roofs.f32_flops_per_s) {
    attempt("full intensity sweep", [&] { measure_intensities(prober, width, roofs); });
  }
  if (device.type != DeviceType::native) attempt("link roof", [&] { measure_link(prober, roofs); });
  return roofs;
}

}  // namespace clcompare
