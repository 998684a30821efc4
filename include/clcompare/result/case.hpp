#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/kinds.hpp"

namespace clcompare {

enum class Status {
  ok,
  unsupported,
  skipped,
  build_failed,
  launch_failed,
  wrong,
  crashed,
  timed_out
};
constexpr auto spellings(Status /*tag*/) {
  return std::array{"ok",    "unsupported", "skipped",  "build-failed", "launch-failed",
                    "wrong", "crashed",     "timed-out"};
}

/// Whether a status makes the run exit with 1.
constexpr bool is_failure(Status status) {
  return status != Status::ok && status != Status::unsupported && status != Status::skipped;
}

enum class Check { verified, agreed, unchecked };
constexpr auto spellings(Check /*tag*/) { return std::array{"verified", "agreed", "unchecked"}; }

/// Why sampling ended.
enum class Stop { converged, time_budget, sample_limit };
constexpr auto spellings(Stop /*tag*/) {
  return std::array{"converged", "time-budget", "sample-limit"};
}

struct Timing {
  double median_s = 0;
  double low_s = 0;
  double high_s = 0;
  double confidence = 0;  ///< of [low_s, high_s]: at least 0.95, given six samples or more
  Stop stopped = Stop::converged;
  std::int64_t batch = 1;  ///< calls timed together for each sample
  std::vector<double> samples_s;
  std::vector<double> round_medians_s;  ///< one for each fresh worker; empty after a single round
};

/// One [[launch]] of the job as it ran. The ranges are those of its largest pass.
struct LaunchShape {
  std::string kernel;
  std::vector<std::int64_t> global;
  std::vector<std::int64_t> local;  ///< empty where the driver chose
  std::int64_t count = 1;           ///< launches in one run
  std::int64_t simd_width = 1;      ///< the driver's preferred multiple of the work-group size
  std::optional<double> time_s;     ///< its share of one run, by the device's events
  std::optional<std::int64_t> max_work_group;  ///< the kernel's own limit, if below the device's
};

using Tuning = std::map<std::string, std::string>;

/// A tuning candidate that was tried for a case.
struct Trial {
  Tuning tuning;
  Status status = Status::ok;
  std::string reason;
  std::optional<double> kernel_s;  ///< only when ok
};

/// Where a case's `flops` and `bytes` come from: the job's [work], or the simulator.
enum class WorkSource { job, counted };
constexpr auto spellings(WorkSource /*tag*/) { return std::array{"job", "counted"}; }

struct CaseKey {
  std::string workload;
  std::string variant;
  std::string device;  ///< an id
  std::int64_t size = 0;
  Precision precision = Precision::f32;
  Transfer transfer = Transfer::pinned;
  auto operator<=>(const CaseKey&) const = default;
};

/// In the `build_options` of a native case, after the name of a library that was built serial.
inline constexpr const char* serial_library_mark = ", no threads";

struct Case {
  CaseKey key;        ///< its fields stand directly in the case's JSON object
  bool has_n = true;  ///< false for a job with no [size], whose key has the size 1
  Status status = Status::ok;
  std::string reason;         ///< why it is not ok, for people. Logic reads the typed fields
  bool is_mismatch = false;   ///< it is wrong since its output differs from the reference's
  bool may_be_reset = false;  ///< it failed after a run so long that a watchdog may have acted
  Check check = Check::unchecked;
  std::string
      check_note;  ///< why it is not verified and what to do, unless it has no reference at all
  std::string tolerance;  ///< what the check allowed, and why

  std::vector<std::string> guesses;  ///< the job's

  std::optional<std::int64_t> passes;  ///< of a [repeat] with `until`, in one run
  bool reached_most_passes = false;    ///< `times` ended those passes, and `until` never held

  std::optional<double> flops;  ///< empty where the job counts none
  std::optional<double> bytes;
  std::optional<WorkSource> work_from;
  std::int64_t working_set_bytes = 0;  ///< all buffers, less a variant's own scratch
  std::int64_t to_device_bytes = 0;
  std::int64_t readback_bytes = 0;
  std::int64_t to_device_copies = 0;
  std::int64_t readback_copies = 0;
  bool zero_copy = false;  ///< mapping moved nothing: the transfer times are no bandwidth

  Tuning tuning;
  std::vector<Trial> trials;  ///< empty with one candidate, or a cached choice
  std::vector<LaunchShape> launches;
  std::string source_hash;
  std::string build_options;  ///< for a user's native function, the compiler and its flags
  std::string printed;        ///< the start of what the code printed

  double context_s = 0;
  double build_s = 0;
  double first_run_s = 0;  ///< what the program's first run took beyond a warm one

  // On a CPU only.
  std::optional<double> cores_used;       ///< processor time over wall time, while the kernels ran
  std::optional<double> most_cores_used;  ///< native: the same, when it was offered all threads
  std::optional<double> contention;       ///< the share of the CPUs' time that other programs took

  /// The `kernel` time of a first measurement that looked disturbed, and was taken again.
  std::optional<double> doubted_kernel_s;

  // Only an ok case has times. Native code has only `kernel` and `total`, which are the same.
  std::optional<Timing> to_device;
  std::optional<Timing> kernel;
  std::optional<Timing> kernel_device;
  std::optional<Timing> readback;
  std::optional<Timing> total;

  /// The round trip with mapped buffers in place of the copies, where maps were measured to be
  /// free.
  std::optional<Timing> mapped_total;
};

}  // namespace clcompare
