#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/enum_names.hpp"
#include "clcompare/core/kinds.hpp"
#include "clcompare/result/site.hpp"

namespace clcompare {

/// Where a program's wall time went. A moment counts once, for the first of these that went on.
struct TimeSplit {
  double kernels_s = 0;
  double copies_s = 0;
  double building_s = 0;
  double starting_s = 0;  ///< loading drivers; making and releasing contexts and queues
  double allocating_s = 0;
  double calls_s = 0;    ///< launching, setting arguments, and all other calls
  double tracing_s = 0;  ///< clcompare's own cost
  double waiting_s = 0;  ///< for a device that is not known to run anything
  double own_code_s = 0;
};

struct Activity {
  const char* key;
  const char* label;
  double TimeSplit::*field;
};
inline constexpr std::array<Activity, 9> activities{{
    {"kernels_s", "kernels", &TimeSplit::kernels_s},
    {"copies_s", "copies", &TimeSplit::copies_s},
    {"building_s", "building kernels", &TimeSplit::building_s},
    {"starting_s", "starting OpenCL", &TimeSplit::starting_s},
    {"allocating_s", "allocating", &TimeSplit::allocating_s},
    {"calls_s", "other OpenCL calls", &TimeSplit::calls_s},
    {"tracing_s", "tracing", &TimeSplit::tracing_s},
    {"waiting_s", "waiting", &TimeSplit::waiting_s},
    {"own_code_s", "your own code", &TimeSplit::own_code_s},
}};

struct TracedCall {
  std::string name;
  std::int64_t count = 0;
  std::int64_t errors = 0;
  double total_s = 0;  ///< summed over threads
};

/// The calls of one function that failed with one error.
struct TracedFailure {
  std::string call;
  std::string error;  ///< such as CL_INVALID_WORK_GROUP_SIZE
  std::int64_t count = 0;
  std::string kernel;  ///< if they were about one
  std::vector<Site> sites;
};

/// All launches of the kernels with one name on one device.
struct TracedKernel {
  std::string name;
  std::string device;
  std::int64_t launches = 0;
  std::int64_t timed_launches = 0;  ///< the others are fitted between the commands around them
  double total_s = 0;               ///< launches that run at once on a device share that time

  // Of the like launches that cost most in all.
  double typical_s = 0;       ///< their median
  double like_typical_s = 0;  ///< their sum
  std::vector<std::int64_t> global;
  std::vector<std::int64_t> local;  ///< empty where the driver chose
  std::int64_t simd_width = 1;

  std::string job;  ///< the job file, if it was captured. The job has the kernel's name
  std::string capture_problem;
  std::vector<Site> sites;  ///< of its launches
};

enum class CopyDirection { to_device, readback, on_device };
constexpr auto spellings(CopyDirection /*tag*/) {
  return std::array{"to-device", "readback", "on-device"};
}

struct TracedCopies {
  CopyDirection direction = CopyDirection::to_device;
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  double total_s = 0;
  std::vector<Site> sites;
};

/// How often the program did one thing, and what that took.
struct Pattern {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  double seconds = 0;
  std::vector<Site> sites;
};

struct Patterns {
  Pattern first_builds;               ///< from source
  Pattern rebuilds;                   ///< of code that the process had built before
  Pattern builds_with_other_options;  ///< of a source that was built in many ways
  Pattern remade_contexts;
  Pattern reallocations;     ///< of a size that had been released
  Pattern resent_uploads;    ///< of bytes that had been sent before, and were still there
  Pattern returned_uploads;  ///< of bytes that had just been read back, with those readbacks
  Pattern small_copies;      ///< that follow another, with no launch between them
  Pattern pageable_copies;   ///< large ones, between ordinary memory and a device's own
  Pattern stalls;            ///< waits after a few launches, and the device's idle time for them
  Pattern small_reads;       ///< passes that end with a wait for a few bytes, and what that loses
  Pattern remade_kernels;    ///< by the user's code, from a program that had given them before
  Pattern leaked_memory;     ///< that piled up from pass to pass
  Pattern given_events;      ///< commands whose event the program asked for
  Pattern most_memory;       ///< the most that one process held at once
};

struct PatternField {
  const char* key;
  Pattern Patterns::*field;
};
inline constexpr std::array<PatternField, 15> pattern_fields{{
    {"first_builds", &Patterns::first_builds},
    {"rebuilds", &Patterns::rebuilds},
    {"builds_with_other_options", &Patterns::builds_with_other_options},
    {"remade_contexts", &Patterns::remade_contexts},
    {"reallocations", &Patterns::reallocations},
    {"resent_uploads", &Patterns::resent_uploads},
    {"returned_uploads", &Patterns::returned_uploads},
    {"small_copies", &Patterns::small_copies},
    {"pageable_copies", &Patterns::pageable_copies},
    {"stalls", &Patterns::stalls},
    {"small_reads", &Patterns::small_reads},
    {"remade_kernels", &Patterns::remade_kernels},
    {"leaked_memory", &Patterns::leaked_memory},
    {"given_events", &Patterns::given_events},
    {"most_memory", &Patterns::most_memory},
}};

/// The call that the program was in when it ended.
struct UnfinishedCall {
  std::string name;
  double seconds = 0;
  std::string last_kernel;  ///< that its process had launched
};

/// How a program was made to use one device.
struct Steering {
  std::string device;
  std::optional<DeviceType> asked_type;  ///< that it asked for, and the device does not have
  bool read_type = false;                ///< it asked the device for its type
  std::optional<DeviceType> told_type;   ///< the answer, if clcompare gave it and not the driver
};

/// One run of a program that clcompare did not write.
struct Trace {
  std::string program;  ///< its file's name
  double wall_s = 0;
  std::int64_t exit_code = 0;  ///< 128 more than the signal, if one ended it
  std::string ending;          ///< in words, unless it exited with 0
  std::int64_t processes = 0;  ///< that called OpenCL
  std::int64_t threads = 0;
  std::vector<std::string> devices;  ///< those that it used, the busiest first
  TimeSplit split;
  double asleep_s = 0;      ///< the part of its own code in which none of its threads ran
  bool is_partial = false;  ///< it may have used OpenCL in ways that were not seen
  double before_first_call_s = 0;
  double after_last_call_s = 0;  ///< until it exited
  double exiting_s = 0;  ///< the part of `starting_s` after that, in which Linux closed its drivers
  std::optional<UnfinishedCall> unfinished;
  std::vector<TracedCall> calls;        ///< the costliest first
  std::vector<TracedKernel> kernels;    ///< the same
  std::vector<TracedFailure> failures;  ///< in the order of their first calls
  std::string
      build_log;  ///< of the first build that failed. It quotes the source, so no file has it
  std::vector<TracedCopies> copies;
  Patterns patterns;
  std::vector<TimeSplit> overview;  ///< of equal stretches of the wall time
  std::optional<Steering> steering;
  std::vector<Site> device_sites;  ///< where it asks for its devices
  std::vector<HostGap> gaps;       ///< the costliest first
};

/// The variant in the key of a finding that comes from the trace, and not from a case.
inline constexpr const char* traced_variant = "trace";

/// Otherwise commands with no times pass for waits, for copies, or for the program's own code.
inline bool has_all_commands(const Trace& trace) {
  return !trace.is_partial && (trace.kernels.empty() || trace.split.kernels_s > 0);
}

/// What the program would have taken without clcompare.
inline double untraced_s(const Trace& trace) { return trace.wall_s - trace.split.tracing_s; }

}  // namespace clcompare
