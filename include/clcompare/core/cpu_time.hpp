#pragma once

#include <optional>

#include "clcompare/core/stopwatch.hpp"

namespace clcompare {

/// The processor time of all of this process's threads, up to this moment.
double process_cpu_s();

/// Measures how many cores some work keeps busy: processor time over wall time.
class CoreMeter {
 public:
  template <typename Action>
  void measure(Action&& action) {
    // Both clocks are read in one order at both ends, so that they span the same time.
    const double before_s = process_cpu_s();
    const Stopwatch watch;
    action();
    cpu_s_ += process_cpu_s() - before_s;
    wall_s_ += watch.elapsed_s();
  }

  /// Empty until something has been measured.
  std::optional<double> cores() const {
    return wall_s_ > 0 ? std::optional(cpu_s_ / wall_s_) : std::nullopt;
  }

 private:
  double cpu_s_ = 0;
  double wall_s_ = 0;
};

/// Running totals for the CPUs that this process may use.
struct CpuAccounts {
  int cpus = 0;
  double wall_s = 0;
  double own_s = 0;              ///< of this process, its parent and its finished children
  std::optional<double> idle_s;  ///< empty where the system does not say
  int spare_cpus = 0;            ///< of `cpus`: those that a quota leaves this process no time for
};

CpuAccounts read_cpu_accounts();

/// For the parent of workers: the time of the children that still run is its own too.
CpuAccounts read_cpu_accounts_with_children();

/// The share of the CPUs' time that went to other programs, or other virtual machines, between two
/// readings. What fits on the spare CPUs does not count. Empty if they are too close together to
/// tell.
std::optional<double> share_taken_by_others(const CpuAccounts& before, const CpuAccounts& after);

}  // namespace clcompare
