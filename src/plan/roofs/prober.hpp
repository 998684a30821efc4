#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "clcompare/plan/bench.hpp"

namespace clcompare {

/// A probe's case was not ok, or the device lacks what the probe measures.
struct ProbeFailure : std::runtime_error {
  explicit ProbeFailure(const Case& failed);
  explicit ProbeFailure(const std::string& lack);
  Status status = Status::unsupported;

  /// The kernel's own limit, if its work-groups were larger.
  std::optional<std::int64_t> exceeded_group_limit;
};

/// No probe grows to a launch longer than this, however slow the device.
inline constexpr double longest_probe_s = 0.1;

/// How many samples a case gets: the fewest to size the next launch, more for a point on a curve,
/// more for a roof, and the most where a case has passed that roof.
enum class Effort { sizing, point, roof, second_look };

using Params = std::map<std::string, std::int64_t>;

/// Runs the jobs of cl/probes/ on one device.
struct Prober {
  Bench& bench;
  const Device& device;
  bool quick = false;

  // The f32 probe, which runs first, settles these three.
  bool like_gpu = !is_cpu();  ///< many narrow work-items in wide groups suit the device
  int vector_bytes = like_gpu ? 16 : 64;
  double f32_flops_per_s = 0;  ///< sizes other probes' first launches; 0 if unknown

  /// The vendor's instruction that the current probe uses, if any. Reports mark such a figure.
  std::string vendor_code;

  /// The device's, or less once a kernel of the current probe has reported a lower one.
  std::int64_t group_limit = device.max_work_group;

  bool is_native() const { return device.type == DeviceType::native; }
  bool is_cpu() const { return device.type == DeviceType::cpu || is_native(); }
  bool is_nvidia_from(std::int64_t capability) const {
    return device.nvidia_compute_capability >= capability;
  }
  std::int64_t compute_units() const;

  /// A power of two up to 256 within `group_limit`.
  std::int64_t wide_group() const;

  std::int64_t group() const { return like_gpu ? wide_group() : 1; }

  /// How long a launch should last: long enough to hide its own cost, and on a CPU short enough
  /// that some run undisturbed.
  double launch_s(Effort effort = Effort::roof) const;

  /// A task that times the kernel alone.
  Task task(std::int64_t size, Params params, Effort effort) const;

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
