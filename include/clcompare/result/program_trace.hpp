#pragma once

#include "clcompare/result/trace.hpp"

// What several runs of a whole program show, on one device or in one version.

namespace clcompare {

struct Phases {
  double to_device_s = 0;
  double kernels_s = 0;
  double readback_s = 0;
  double rest_s = 0;
};

inline double total_s(const Phases& phases) {
  return phases.to_device_s + phases.kernels_s + phases.readback_s + phases.rest_s;
}

struct KernelPhases {
  std::string name;
  std::int64_t launches = 0;
  Phases phases;  ///< its rest is the cost of launching it
};

/// From best to worst.
enum class OutputCheck { agreed, close, unchecked, differs };
constexpr auto spellings(OutputCheck /*tag*/) {
  return std::array{"agreed", "close", "unchecked", "differs"};
}

/// What stands behind a check that is not `agreed`.
enum class CheckCause {
  none,
  rounding,      ///< close: integers that come from floats have moved
  values,        ///< differs: by more than rounding explains
  lost_counts,   ///< differs: counts add up to another sum
  unknown_type,  ///< differs: in bytes whose type could not be learnt
  unsteady,      ///< differs: and on this side alone it changes from run to run
  varies,        ///< unchecked: the program's own output changes from run to run
  unpaired,      ///< unchecked: it was read back in other amounts
  too_large,     ///< unchecked: bytes differ beyond those that were kept
  unseen,        ///< unchecked: it was read back where the layer could not follow
  no_readback,   ///< unchecked: nothing that a kernel wrote was seen to be read back
  alone,         ///< unchecked: there is nothing to compare it with
};
constexpr auto spellings(CheckCause /*tag*/) {
  return std::array{"none",   "rounding", "values",    "lost-counts", "unknown-type", "unsteady",
                    "varies", "unpaired", "too-large", "unseen",      "no-readback",  "alone"};
}

/// The readbacks of what one kernel was last given as one of its arguments.
struct CheckedOutput {
  std::string kernel;
  std::int64_t argument = 0;
  std::string parameter;  ///< its name. That and the type are looked up only if bytes differ
  std::string type;
  OutputCheck check = OutputCheck::agreed;
  CheckCause cause = CheckCause::none;
  std::int64_t bytes = 0;                ///< that were compared
  std::int64_t values = 0;               ///< in those, if the type is known
  std::int64_t moved = 0;                ///< values beyond the tolerance
  std::int64_t skipped_readbacks = 0;    ///< that the other side did not make
  std::optional<double> passes_at_rtol;  ///< a wider tolerance that floats which differ would meet
};

enum class ProgramStatus { ok, failed, no_kernel };
constexpr auto spellings(ProgramStatus /*tag*/) { return std::array{"ok", "failed", "no-kernel"}; }

/// The Trace is that of its median run. One with no `samples_s` has no times at all.
struct ProgramTrace : Trace {
  std::string label;   ///< the device's id, or "old" or "new"
  std::string device;  ///< empty if a version used none
  ProgramStatus status = ProgramStatus::ok;
  std::int64_t runs = 0;  ///< timed or not
  bool wins = false;

  OutputCheck check = OutputCheck::unchecked;
  CheckCause check_cause = CheckCause::none;
  std::string checked_against;  ///< a label
  std::vector<CheckedOutput> outputs;

  double first_build_s = 0;       ///< in its first run, which is not among the samples
  std::vector<double> samples_s;  ///< the same place in each trace holds one round of turns
  Phases phases;                  ///< they add up to the median sample
  std::vector<KernelPhases> kernel_phases;
};

inline bool has_times(const ProgramTrace& trace) { return !trace.samples_s.empty(); }

}  // namespace clcompare
