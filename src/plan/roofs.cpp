#include "clcompare/plan/roofs.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "plan/probe.hpp"

namespace clcompare {
namespace {

/// The access patterns of cl/probes/memory.toml, by their number of streams.
enum class Pattern { read = 1, copy = 2, add = 3 };

/// The level 3 cache that one core sees, or 0. On AMD, sysconf gives that of the whole socket.
std::int64_t host_cache_bytes() {
  std::int64_t size_kib = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> size_kib;
  return size_kib * kibi;
}

/// The sizes of the bandwidth curve. The last is well beyond the caches.
std::vector<std::int64_t> working_sets_bytes(const Prober& prober) {
  std::vector sizes{64 * kibi, 256 * kibi, 4 * mebi, 32 * mebi, 256 * mebi};
  if (!prober.quick) sizes.insert(sizes.end(), {mebi, 8 * mebi, 16 * mebi, 64 * mebi});
  if (!prober.like_gpu) sizes.push_back(16 * kibi);
  // Filling 1 GiB takes a small CPU seconds. One that reports a small cache is spared that, unless
  // it has cores enough for several such caches.
  const bool is_small =
      prober.is_cpu() && prober.compute_units() <= 8 && host_cache_bytes() <= 64 * mebi;
  if (!is_small && (prober.is_cpu() || !prober.quick)) sizes.push_back(gibi);
  if (!is_small && prober.is_cpu() && !prober.quick) sizes.push_back(384 * mebi);
  std::ranges::sort(sizes);
  return sizes;
}

/// The best bandwidth on one working set. `guess_bytes_per_s` sets the length of the first try.
double bandwidth(const Prober& prober, std::int64_t size_bytes, double guess_bytes_per_s,
                 Effort effort) {
  const Job job = load_job("probes/memory");
  // Some GPUs allow no more groups than this along a range's second dimension.
  const std::int64_t most_passes = prober.like_gpu ? 65535 : mebi;
  auto passes =
      std::clamp<std::int64_t>(prober.launch_s() * guess_bytes_per_s / size_bytes, 1, most_passes);
  std::vector patterns{Pattern::read, Pattern::add};
  // With streaming stores, a copy needs only half of its working set in the cache.
  const bool may_stream = prober.device.type == DeviceType::native && size_bytes >= 32 * mebi;
  if ((effort == Effort::roof && !prober.quick) || may_stream) patterns.push_back(Pattern::copy);
  if (prober.quick && size_bytes >= gibi) patterns = {Pattern::read};  // the cheapest to check

  double best_bytes_per_s = 0;
  for (const Pattern pattern : patterns) {
    const Case measured = grow_to(prober.launch_s(), passes, most_passes, [&](std::int64_t count) {
      // Spare pieces even out the cores' loads, but with several passes they would sit in a cache.
      const std::int64_t pieces = prober.compute_units() * (count == 1 ? 64 : 1);
      Task task = prober.task(size_bytes,
                              {{"streams", static_cast<int>(pattern)},
                               {"passes", count},
                               {"pieces", pieces},
                               {"group", prober.group()}},
                              effort);
      task.variant = prober.like_gpu ? "tiles" : "pieces";
      return prober.run(job, task);
    });
    best_bytes_per_s = std::max(best_bytes_per_s, *measured.bytes / fastest_s(measured));
  }
  return best_bytes_per_s;
}

/// Climbs from the first cache to memory. A device that is small or slow ends the climb early.
void measure_memory(const Prober& prober, Roofs& roofs) {
  const auto sizes_bytes = working_sets_bytes(prober);
  std::vector<WorkingSetPoint> curve;
  for (const std::int64_t size_bytes : sizes_bytes) {
    const double guess = curve.empty() ? 0 : curve.back().bytes_per_s;
    if (!curve.empty() && size_bytes > longest_probe_s * guess) break;
    const Effort effort = size_bytes == sizes_bytes.back() ? Effort::roof : Effort::point;
    try {
      curve.push_back({size_bytes, bandwidth(prober, size_bytes, guess, effort)});
    } catch (const ProbeFailure& failure) {
      if (failure.status != Status::skipped || curve.empty()) throw;
      break;
    }
  }
  roofs.memory_bytes_per_s = curve.back().bytes_per_s;
  roofs.working_sets = std::move(curve);
}

/// How the multiply-add kernels run on a device.
struct Arithmetic {
  int vector_bytes = 16;
  std::int64_t amount = 1;  ///< the work in a launch: rounds, times groups for each compute unit
  double flops_per_s = 0;
};

Tuning tuning_for(const Arithmetic& arithmetic) {
  return {{"VECTOR_BYTES", std::to_string(arithmetic.vector_bytes)}};
}

/// Runs the peak probe, from the given amount of work up, and keeps the higher rate.
Arithmetic peak(const Prober& prober, Precision precision, Arithmetic arithmetic) {
  constexpr std::int64_t most_rounds = 512;  // beyond this, more work means more work-groups
  const Job job = load_job("probes/peak");
  const Case measured =
      grow_to(prober.launch_s(), arithmetic.amount, mebi, [&](std::int64_t amount) {
        const std::int64_t groups =
            prober.compute_units() * std::max<std::int64_t>(amount / most_rounds, 1);
        Task task = prober.task(
            groups, {{"rounds", std::min(amount, most_rounds)}, {"group", prober.group()}},
            Effort::roof);
        task.precision = precision;
        task.tuning = tuning_for(arithmetic);
        return prober.run(job, task);
      });
  arithmetic.flops_per_s = std::max(arithmetic.flops_per_s, *measured.flops / fastest_s(measured));
  return arithmetic;
}

/// Finds the shape that suits an OpenCL driver for a CPU. Native code picks its own vectors.
Arithmetic f32_peak(Prober& prober) {
  Arithmetic best = peak(prober, Precision::f32, {.vector_bytes = prober.like_gpu ? 16 : 64});
  if (prober.device.type != DeviceType::cpu) return best;

  // The widest vectors overflow the registers of a CPU without AVX-512.
  const Arithmetic narrow =
      peak(prober, Precision::f32, {.vector_bytes = 32, .amount = best.amount});
  if (narrow.flops_per_s > best.flops_per_s) best = narrow;

  // Below this, the driver may fill the SIMD lanes with work-items, as Rusticl does.
  constexpr double least_of_a_simd_core_flops_per_s = 10e9;
  if (best.flops_per_s > prober.compute_units() * least_of_a_simd_core_flops_per_s) return best;
  prober.like_gpu = true;
  const Arithmetic in_groups = peak(prober, Precision::f32, {});
  prober.like_gpu = in_groups.flops_per_s > 2 * best.flops_per_s;
  return prober.like_gpu ? in_groups : best;
}

Arithmetic f64_peak(const Prober& prober, const Arithmetic& f32) {
  const std::int64_t worst_penalty = prober.is_cpu() ? 2 : 64;
  return peak(prober, Precision::f64,
              {f32.vector_bytes, std::max<std::int64_t>(f32.amount / worst_penalty, 1)});
}

void measure_intensities(const Prober& prober, const Arithmetic& f32, Roofs& roofs) {
  constexpr double intensity_of_a_round = 2.0 / sizeof(float);
  const Job job = load_job("probes/intensity");
  const double ridge = f32.flops_per_s / *roofs.memory_bytes_per_s;
  std::set<std::int64_t> round_counts;
  for (const double share : {0.125, 0.5, 1.0, 2.0, 8.0}) {
    round_counts.insert(
        std::clamp(std::llround(share * ridge / intensity_of_a_round), 1LL, 1024LL));
  }
  for (const std::int64_t rounds : round_counts) {
    const double intensity = rounds * intensity_of_a_round;
    double size_bytes = std::min(roofs.working_sets.back().size_bytes, 512 * mebi);
    // Well past the ridge it no longer matters where the data lies, and less of it saves time.
    if (intensity > 3 * ridge) {
      size_bytes = std::min(size_bytes, std::ceil(prober.launch_s() * f32.flops_per_s / intensity));
    }
    Task task =
        prober.task(size_bytes, {{"rounds", rounds}, {"group", prober.group()}}, Effort::point);
    task.tuning = tuning_for(f32);
    const Case measured = prober.run(job, task);
    roofs.intensities.push_back({intensity, *measured.flops / fastest_s(measured)});
    // This is one more look at memory, and the machine may be quieter now.
    if (WorkingSetPoint& top = roofs.working_sets.back(); size_bytes == top.size_bytes) {
      top.bytes_per_s = std::max(top.bytes_per_s, *measured.bytes / fastest_s(measured));
      roofs.memory_bytes_per_s = top.bytes_per_s;
    }
  }
}

/// A CPU is shared with other programs, and they may have slowed the first look at it for all of
/// its length. So look again, some seconds later.
void look_again(const Prober& prober, const Arithmetic& f32, const Arithmetic& f64, Roofs& roofs) {
  if (roofs.f32_flops_per_s) roofs.f32_flops_per_s = peak(prober, Precision::f32, f32).flops_per_s;
  if (roofs.f64_flops_per_s) roofs.f64_flops_per_s = peak(prober, Precision::f64, f64).flops_per_s;
}

/// These are medians, unlike the other roofs: predictions add them up to a typical time.
void measure_link(const Prober& prober, Roofs& roofs) {
  constexpr std::int64_t word_bytes = 4;
  const Job job = load_job("probes/link");
  const auto copy = [&](std::int64_t size_bytes) {
    Task task =
        prober.task(size_bytes / word_bytes, {{"group", prober.wide_group()}}, Effort::point);
    task.kernel_only = false;
    Case measured = prober.run(job, task);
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
  for (std::int64_t size_bytes = kibi; size_bytes <= top_bytes; size_bytes *= factor) {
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
  Prober prober{bench, device, quick};
  Roofs roofs;
  const auto attempt = [&](const char* what, const auto& measure) {
    try {
      measure();
    } catch (const ProbeFailure& failure) {
      roofs.notes.push_back(fmt::format("no {}: its probe's status was {}", what, failure.what()));
    }
  };
  Arithmetic f32;
  Arithmetic f64;
  attempt("f32 roof", [&] {
    f32 = f32_peak(prober);
    roofs.f32_flops_per_s = f32.flops_per_s;
  });
  if (device.has_fp64) {
    attempt("f64 roof", [&] {
      f64 = f64_peak(prober, f32);
      roofs.f64_flops_per_s = f64.flops_per_s;
    });
  } else {
    roofs.notes.emplace_back("no f64 roof: the device has no double precision");
  }
  attempt("memory roof", [&] { measure_memory(prober, roofs); });
  if (!quick && roofs.memory_bytes_per_s && roofs.f32_flops_per_s) {
    attempt("full intensity sweep", [&] { measure_intensities(prober, f32, roofs); });
  }
  if (device.type != DeviceType::native) attempt("link roof", [&] { measure_link(prober, roofs); });
  if (prober.is_cpu() && !quick)
    attempt("second look at the peaks", [&] { look_again(prober, f32, f64, roofs); });
  for (const IntensityPoint& point : roofs.intensities) {
    roofs.f32_flops_per_s = std::max(*roofs.f32_flops_per_s, point.flops_per_s);
  }
  return roofs;
}

}  // namespace clcompare
