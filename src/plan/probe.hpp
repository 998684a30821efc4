#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// A probe's case was not ok.
struct ProbeFailure : std::runtime_error {
  explicit ProbeFailure(const Case& failed);
  Status status;
};

/// No probe grows to a launch longer than this, however slow the device.
inline constexpr double longest_probe_s = 0.1;

/// A roof gets more samples than a point on a curve.
enum class Effort { point, roof };

/// Runs the jobs of cl/probes/ on one device.
struct Prober {
  Bench& bench;
  const Device& device;
  bool quick = false;

  /// Whether to run the kernels that are shaped for GPUs: many narrow work-items in wide groups.
  bool like_gpu = !is_cpu();

  bool is_cpu() const {
    return device.type == DeviceType::cpu || device.type == DeviceType::native;
  }
  std::int64_t compute_units() const;

  /// A power of two up to 256 that the device allows.
  std::int64_t wide_group() const;

  std::int64_t group() const { return like_gpu ? wide_group() : 1; }

  /// How long a launch should last: long enough to hide its own cost, and on a CPU short enough
  /// that some run undisturbed.
  double launch_s() const;

  /// A task that times the kernel alone.
  Task task(std::int64_t size, std::map<std::string, std::int64_t> overrides, Effort effort) const;

  /// Throws a ProbeFailure.
  Case run(const Job& job, Task task) const;
};

/// A roof is a ceiling, and a disturbance can only slow a run, so the fastest sample counts.
double fastest_s(const Case& measured);

/// Measures with ever more work, from `amount` up to `most`, until a launch lasts near `target_s`.
/// Gives the last case, and leaves its amount in `amount`.
Case grow_to(double target_s, std::int64_t& amount, std::int64_t most,
             const std::function<Case(std::int64_t amount)>& measure);

}  // namespace clcompare
