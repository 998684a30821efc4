#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/job/job.hpp"
#include "clcompare/measure/pairs.hpp"
#include "clcompare/measure/sampling.hpp"

namespace clcompare {

enum class Purpose {
  trial,    ///< validate with guard zones, and time the kernel roughly
  kernel,   ///< validate, and time the kernel
  phases,   ///< validate, and time the phases and the round trip too
  compile,  ///< launch unchecked, for the driver's cache. The time only tells whether to go on
};
constexpr auto spellings(Purpose /*tag*/) {
  return std::array{"trial", "kernel", "phases", "compile"};
}

/// One exact thing for a worker to run. It holds names and paths, never arrays.
struct Request {
  std::filesystem::path job;                   ///< Job::locator
  std::filesystem::path replaced_source;       ///< as in Job
  std::shared_ptr<const SourceFiles> sources;  ///< Job::sources, which only the parent holds
  std::filesystem::path copy_root;             ///< where the parent has copied them for the worker
  Choice choice;
  Transfer transfer = Transfer::pinned;
  Purpose purpose = Purpose::phases;
  SamplingRule rule;  ///< a trial with max_samples of 0 only validates
  std::optional<std::filesystem::path> expected_folder;  ///< saved outputs to match
  std::string expected_from;                             ///< whose they are: "the native function"
  std::optional<std::filesystem::path> save_folder;
  bool tries_maps = false;  ///< for Case::mapped_total
};

/// Two requests to run in turns on one OpenCL device. Their outputs must have like names and sizes.
struct PairRequest {
  Request a;
  Request b;
  PairRule rule;
  bool are_valid = true;   ///< else they run once, between guard zones, and are not timed
  bool must_match = true;  ///< outputs that differ beyond A's tolerance then rule out timing

  /// Both have the same buffers and have passed their checks, so no output is looked at.
  bool is_only_timed = false;
};

struct PairOutcome {
  Status status = Status::ok;  ///< `wrong` if the outputs differ
  std::string reason;
  std::optional<double> largest_difference;
  bool a_varies = false;  ///< two runs of A differ from each other, as `reason` then says
  std::string weakness;   ///< why a match with A's output proves nothing. Then there are no times
  PairedTimes times;
};

/// Asks a device for buffers as they are just before one dispatch, as `save_folder`/<buffer>.npy.
struct StateRequest {
  Request request;
  std::size_t dispatch = 0;
  std::vector<std::size_t> buffers;
};

/// Asks the simulator for a sample of one dispatch. The fields are those of a Simulation.
struct SimulationRequest {
  StateRequest state;  ///< these buffers hold what a device has saved, and the others their fills
  int lanes = 32;
  std::int64_t budget = 0;
  bool lacks_data = false;
  bool wants_counts = true;
  bool wants_faults = true;
  bool expects_fault = false;  ///< a run went wrong, so the search spends its whole budget
};

/// Asks the simulator to look for faults in a whole job, at the first of `sizes` that fits the
/// budget.
struct SmallRunRequest {
  Request request;
  std::vector<std::int64_t> sizes;
  std::int64_t budget = 0;
};

/// Requests that share one program on one OpenCL device.
struct EarlyBuild {
  std::string device;
  std::vector<Request> first_runs;   ///< a tiny one for each candidate
  std::vector<Request> larger_runs;  ///< by ascending size, for a driver that compiles at a launch
};

/// Runs requests on devices, one at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  /// The case has no key yet. A crash or a hang becomes its status.
  virtual Case run(const std::string& device, const Request& request) = 0;

  /// Compiles programs side by side, while nothing else is measured, so that later requests find
  /// them in the driver's cache. Those requests still report what the cold build took.
  virtual void build_early(const std::vector<EarlyBuild>& builds) = 0;

  /// Whether another size of work-group may change a kernel's results, as libclang reads it. Empty
  /// if libclang is missing, or cannot read it.
  virtual std::optional<bool> depends_on_groups(const Program& /*program*/,
                                                const std::string& /*kernel*/) {
    return std::nullopt;
  }

  /// Has later requests run in fresh processes.
  virtual void restart() = 0;
};

/// The native variant that stands beside `variant`: the one of that name, else
/// native::general_variant. Empty if the job has no native code.
std::optional<std::string> native_variant_for(const Job& job, const std::string& variant);

}  // namespace clcompare
