#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/child_process.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/program_steps.hpp"
#include "clcompare/result/result.hpp"

namespace clcompare {

class Workers;
struct TraceOutcome;

inline constexpr std::int64_t default_capture_limit_bytes = 512 * mebi;

struct TraceRequest {
  std::vector<std::string> words;  ///< the program and its arguments
  bool prints_to_standard_error = false;
  std::optional<double> stop_after_s;
  std::vector<std::string> kernels;  ///< in lower case; else all
  bool wants_timeline = false;
  bool wants_steps = false;  ///< for a prediction, in which no copy is hashed
  std::optional<std::filesystem::path> capture_folder;  ///< empty, or not there yet
  bool captures_anyway = false;  ///< with no folder named, into the first free one
  std::int64_t capture_limit_bytes = default_capture_limit_bytes;  ///< for one launch's buffers

  /// Takes what the user is to hear at once, and what no result may hold.
  std::function<void(const std::string&)> print_notice;

  std::string device;  ///< the id of the one to use, whatever it asks for; else its own choice
  std::optional<DeviceType>
      told_type;  ///< that it is told of that device, in place of the true one

  EnvironmentChanges environment;
  std::array<int, 3> streams{-1, -1, -1};  ///< descriptors to take the place of our standard ones
  bool is_one_of_many = false;             ///< runs to be compared, in which no copy is hashed

  /// All kernels get a job, each from a launch that is chosen by counts and never by times.
  bool captures_every_kernel = false;
  /// Beside each job, a few launches of other shapes get a job file too.
  bool captures_other_launches = false;
  /// No job will be run on a device, so none is replayed to make its check stricter.
  bool jobs_are_only_simulated = false;
  /// No count depends on a time: all calls have their sites, and every map counts as a copy.
  bool counts_exactly = false;

  /// The jobs will be run at once, so a GPU's worker is left running, with what it has built.
  bool replays_follow = false;
  // If they are set: takes the outcome while it has no jobs yet, and each step in making those.
  std::function<void(const TraceOutcome&)> before_captures;
  std::function<void(const std::string& activity)> progress;
};

struct TraceOutcome {
  Trace trace;
  std::vector<Device> devices;  ///< all that the program could have used
  std::vector<std::string> warnings;
  bool was_interrupted = false;
  bool was_stopped = false;
  std::string timeline;       ///< as Trace Event JSON
  std::vector<JobFile> jobs;  ///< the costliest kernel's first
  std::vector<KernelPhases> kernel_phases;
  ProgramSteps steps;

  /// For each job: the work-items of all its kernel's launches, over those of the captured one.
  std::map<std::string, double> job_weights;
  std::map<std::string, double> job_launches_s;                              ///< what that one took
  std::map<std::string, std::vector<std::filesystem::path>> other_launches;  ///< their job files
};

/// Runs the program once, under the layer. `workers` then name its devices and build its captures,
/// with a timeout that this sets. Throws an InputError if it cannot be started.
TraceOutcome trace_program(const TraceRequest& request, Workers& workers);

/// Ids can differ between processes that see different drivers, and names do not.
inline bool is_same_model(const Device& one, const Device& other) {
  // clcompare puts the name of an AMD board before the code that its driver gives.
  return one.platform == other.platform && one.driver == other.driver &&
         (one.name == other.name || one.name.ends_with("(" + other.name + ")"));
}

/// Many programs go on after an error, and exit with 0.
inline bool is_lost_command(const TracedFailure& failure) {
  return failure.call.starts_with("clEnqueue") || failure.call == "clFinish" ||
         failure.call == "clWaitForEvents";
}

/// The first argument with which the binary starts itself to ask a loader for its drivers.
inline constexpr const char* list_drivers_argument = "--list-drivers";
int list_drivers_for_parent(const std::string& loader);

}  // namespace clcompare
