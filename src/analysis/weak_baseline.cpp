#include "analysis/weak_baseline.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"

namespace clcompare {
namespace {

/// A shorter run has little to gain from threads.
constexpr double worth_threads_s = 50e-6;

/// A library may choose few threads for a shorter run, and its start-up costs still show.
constexpr double large_run_s = 2e-3;

/// A baseline under examination.
struct Baseline {
  const ResultIndex& index;
  const Device& device;
  const Case& measured;
  double kernel_s;
  std::int64_t cores;

  bool is_users_function() const { return !measured.source_hash.empty(); }
  bool is_contended() const { return measured.contention >= harmful_contention; }
};

std::int64_t usable_cores(const Machine& machine) {
  const auto cores = static_cast<double>(machine.physical_cores);
  return static_cast<std::int64_t>(
      std::min(cores, std::max(1.0, machine.cpu_quota.value_or(cores))));
}

using Weakness = std::optional<std::string>;

Weakness has_few_compute_units(const Baseline& baseline) {
  const std::int64_t units = baseline.device.compute_units;
  if (units < 1 || 2 * units > baseline.cores) return std::nullopt;
  return fmt::format("{} runs on only {} of the {} cores. Choose a baseline that uses them all.",
                     baseline.device.id, units, baseline.cores);
}

Weakness has_thread_limit(const Baseline& baseline) {
  const auto& environment = baseline.index.result().machine.environment;
  for (const char* name : {"OMP_THREAD_LIMIT", "OMP_NUM_THREADS"}) {
    const auto setting = environment.find(name);
    if (setting == environment.end()) continue;
    const long limit = std::strtol(setting->second.c_str(), nullptr, 10);
    if (limit < 1 || limit > baseline.cores / 2 || baseline.measured.cores_used > limit + 0.5)
      continue;
    return fmt::format(
        "{}={} holds native code to {} of the {} cores. Unset it, and measure again.", name,
        setting->second, limit, baseline.cores);
  }
  return std::nullopt;
}

Weakness library_has_no_threads(const Baseline& baseline) {
  const std::string& library = baseline.measured.build_options;
  if (baseline.cores < 2 || library.find(serial_library_mark) == std::string::npos)
    return std::nullopt;
  return fmt::format(
      "this build of OpenBLAS runs on one thread, and the CPU has {} cores. Install "
      "openblas-threads on Fedora and RHEL, or libopenblas0-pthread on Debian and Ubuntu.",
      baseline.cores);
}

Weakness leaves_cores_idle(const Baseline& baseline) {
  const Case& measured = baseline.measured;
  if (!measured.most_cores_used || baseline.cores < 2) return std::nullopt;
  // What other programs took was not there to be used.
  const double used =
      *measured.most_cores_used / std::max(0.01, 1 - measured.contention.value_or(0));
  constexpr double one_thread = 1.25;
  if (used < one_thread && baseline.is_users_function()) {
    return fmt::format(
        "the native function runs on one thread, and the CPU has {} cores. Put `#pragma omp "
        "parallel for` before its outer loop.",
        baseline.cores);
  }
  if (baseline.kernel_s < large_run_s || used >= std::max(one_thread, 0.4 * baseline.cores))
    return std::nullopt;
  return fmt::format("native code keeps at most {:.0f} of the {} cores busy.{}",
                     std::max(1.0, *measured.most_cores_used), baseline.cores,
                     measured.build_options.starts_with("OpenBLAS")
                         ? " Install a build of OpenBLAS that has threads."
                         : "");
}

Weakness is_not_optimised(const Baseline& baseline) {
  std::string level;
  for (const auto& word : split(baseline.measured.build_options, ' ')) {
    if (word.starts_with("-O")) level = word;
  }
  if (level != "-O0" && level != "-Og") return std::nullopt;
  return fmt::format("the native function is built with {}. Remove that from its `options`.",
                     level);
}

/// A good matrix product reaches most of the roof on a few cores, and a third of it on many.
Weakness library_is_far_below_roof(const Baseline& baseline) {
  constexpr double least_share = 0.22;
  const Case& measured = baseline.measured;
  const auto placement = place_on_roofline(baseline.device, measured);
  if (!measured.build_options.starts_with("OpenBLAS") || !placement ||
      baseline.kernel_s < 4 * large_run_s || placement->share_of_roof >= least_share) {
    return std::nullopt;
  }
  return fmt::format("{} reaches only {} of this CPU's roof. A newer OpenBLAS may suit it better.",
                     measured.build_options, format_share(placement->share_of_roof));
}

/// Whatever the cause, an OpenCL driver on the same cores shows what they can do.
Weakness trails_the_same_cores(const Baseline& baseline) {
  constexpr double far_ahead = 2;
  if (baseline.kernel_s < 4 * worth_threads_s) return std::nullopt;
  for (const Device& other : baseline.index.result().devices) {
    if (other.type != DeviceType::cpu) continue;
    CaseKey key = baseline.measured.key;
    key.device = other.id;
    for (const Transfer transfer :
         {Transfer::pinned, Transfer::pageable, Transfer::mapped, Transfer::overlapped}) {
      key.transfer = transfer;
      const Case* rival = baseline.index.find(key);
      if (rival == nullptr || !is_rankable(other, *rival) ||
          !is_clearly_faster(*rival->kernel, *baseline.measured.kernel, far_ahead - 1)) {
        continue;
      }
      return fmt::format("the same CPU does the work {} faster through OpenCL ({}).{}",
                         format_factor(baseline.kernel_s / rival->kernel->median_s), other.id,
                         baseline.is_users_function()
                             ? " See whether the compiler vectorises the function's inner loop."
                             : "");
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_baseline_is_weak(const ResultIndex& index, const Case& baseline) {
  const Device& device = index.device(baseline.key.device);
  const Baseline subject{index, device, baseline, baseline.kernel->median_s,
                         usable_cores(index.result().machine)};
  if (device.type == DeviceType::cpu) return has_few_compute_units(subject);
  if (device.type != DeviceType::native) return std::nullopt;
  if (auto weakness = is_not_optimised(subject)) return weakness;
  if (subject.kernel_s < worth_threads_s) return std::nullopt;
  for (const auto rule : {library_has_no_threads, has_thread_limit, leaves_cores_idle}) {
    if (auto weakness = rule(subject)) return weakness;
  }
  if (subject.is_contended()) return std::nullopt;  // That has a caveat of its own.
  if (auto weakness = library_is_far_below_roof(subject)) return weakness;
  return trails_the_same_cores(subject);
}

}  // namespace clcompare
