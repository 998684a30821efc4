#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/case.hpp"
#include "clcompare/result/device.hpp"
#include "clcompare/result/finding_codes.hpp"
#include "clcompare/result/fix.hpp"
#include "clcompare/result/inspection.hpp"
#include "clcompare/result/job_files.hpp"
#include "clcompare/result/program_trace.hpp"
#include "clcompare/result/trace.hpp"

namespace clcompare {

inline constexpr int result_format = 1;

/// The command that made a result. That of `devices` is a `run` with no cases, and `explain` has
/// a trace if it was given a program. `program` is `run` with one, which has `traces`, as has
/// `compare` of whole programs. `fix` of a program has a trace, and `traces` after a second run.
enum class ResultKind { run, roofs, explain, inspect, compare, predict, trace, program, fix };
constexpr auto spellings(ResultKind /*tag*/) {
  return std::array{"run",     "roofs", "explain", "inspect", "compare",
                    "predict", "trace", "program", "fix"};
}

struct Tool {
  std::string version;
  std::vector<std::string> command_line;  ///< each word as storable_path gives it

  // For the commands that the terminal suggests. No file holds these.
  std::vector<std::string> typed_line;  ///< up to any "--"
  std::vector<std::string> typed_program;
};

struct Machine {
  std::string cpu;
  std::int64_t cores = 0;  ///< logical CPUs
  std::int64_t physical_cores = 0;
  std::optional<double> cpu_quota;  ///< a container's limit on processor time, in CPUs
  std::int64_t memory_bytes = 0;
  std::string os;
  std::string date;                                ///< UTC, ISO 8601
  std::map<std::string, std::string> environment;  ///< the settings that affect timing
};

enum class Scenario { resident, round_trip, cold };
constexpr auto spellings(Scenario /*tag*/) { return std::array{"resident", "round-trip", "cold"}; }

struct Crossover {
  std::string workload;
  std::string variant;
  std::string device;
  std::string baseline;
  Precision precision = Precision::f32;
  Transfer transfer = Transfer::pinned;
  Scenario scenario = Scenario::resident;
  std::optional<std::int64_t> size;       ///< the measured size from which the device stays ahead
  std::optional<std::int64_t> behind_at;  ///< the largest size below that where it clearly loses
  std::optional<std::int64_t> repaid_after_runs;  ///< round-trip only: at the largest size
  std::string reason;
  bool uses_maps = false;  ///< some of the times behind it are a `mapped_total`
};

/// A `rerun` is the same work measured again with a change. A `ratio` divides two other measured
/// figures, such as the cost of an element at two sizes, and promises no speed-up by itself.
enum class GainKind { rerun, ratio };
constexpr auto spellings(GainKind /*tag*/) { return std::array{"rerun", "ratio"}; }

/// What a finding's gain rests on. An `estimated` one comes from a model that accounts for the
/// measured time, if there is one. With `unknown` the finding says what was seen, and has no gain.
enum class Basis { measured, estimated, unknown };
constexpr auto spellings(Basis /*tag*/) { return std::array{"measured", "estimated", "unknown"}; }

struct Finding {
  CaseKey key;  ///< its fields stand directly in the finding's JSON object
  OpenEnum<FindingCode> code = FindingCode::below_roof;
  std::optional<double> gain;  ///< a measured factor
  std::optional<GainKind> gain_kind;
  std::string message;  ///< the cause, in one plain sentence
  std::string evidence;
  std::string advice;  ///< the change to make

  std::optional<double> estimated_gain;  ///< a model's factor, for the kernel that it names
  std::optional<double> seconds;         ///< at stake in one run, of the job or the traced program
  std::string kernel;
  std::string file;
  std::vector<std::int64_t> lines;  ///< the costliest first
  std::vector<Site> sites;          ///< of a traced program's calls, the same
  std::optional<Basis> basis;       ///< only for a cause of slowness in a kernel or its launch

  // No file holds these, since findings are drawn anew when one is read.
  double weight_s = 0;  ///< of the round trip. A case's heaviest finding is its main cause
  std::string fault;    ///< if it is a fault of the kernel or its launch, a few words that name it
  bool message_omits_kernel = false;
  std::vector<std::string> edit;  ///< as in the TriedChange that has confirmed it
};

/// One of the costliest lines of a timed case's costliest kernel, whether or not it has a fault.
struct CostlyLine {
  CaseKey key;  ///< its fields stand directly in the JSON object
  std::string kernel;
  std::string file;
  std::int64_t line = 0;
  double share = 0;           ///< of the kernel's time by the model
  std::string mostly_for;     ///< "`exp`", "global memory"
  double modelled_share = 0;  ///< the kernel's time by the model, over its measured time
  Basis basis = Basis::estimated;
};

/// A case measured again with one thing changed.
struct Experiment {
  CaseKey subject;
  OpenEnum<FindingCode> tests = FindingCode::below_roof;  ///< the cause that it could establish
  std::string change;
  Case outcome;

  /// Nothing was changed: it shows whether the first measurement met a busy moment.
  bool is_control = false;
};

enum class EditVerdict { faster, slower, same, inconclusive, different_output, not_comparable };
constexpr auto spellings(EditVerdict /*tag*/) {
  return std::array{"faster",       "slower",           "same",
                    "inconclusive", "different-output", "not-comparable"};
}

/// One part of a program's predicted time.
struct PredictedPart {
  std::string name;  ///< the key of an Activity, or a kernel's name
  double low_s = 0;
  std::optional<double> high_s;  ///< empty if a kernel that matters could not be counted
};

struct Prediction {
  std::string device;
  std::string workload;  ///< empty where the work was given in figures
  std::optional<std::int64_t> size;
  double to_device_s = 0;
  double kernel_s = 0;
  double readback_s = 0;
  double total_s = 0;                   ///< like its parts, the least that the roofs allow
  std::optional<double> high_s;         ///< a cautious figure for it, where enough is known
  std::optional<double> kernel_high_s;  ///< the kernels' part of that
  std::vector<std::string> guesses;     ///< the job's
  std::vector<std::string> arithmetic;  ///< the sums behind the parts, a line each

  // Of a traced program. Its `total_s` and the parts of that are the likeliest times.
  std::optional<double> low_s;
  std::optional<EditVerdict> verdict;  ///< of the device, against the run that was traced
  std::vector<PredictedPart> parts;
  std::vector<PredictedPart> kernels;
  std::vector<std::string> assumptions;  ///< a sentence on each
};

/// What `compare` found: how version B of a kernel does against version A, on one device.
struct EditComparison {
  std::string device;
  std::string workload;  ///< of A's case and B's, whose variants are `a` and `b`
  std::int64_t size = 0;
  std::string a;
  std::string b;
  EditVerdict verdict = EditVerdict::inconclusive;
  std::string reason;                        ///< why there are no times
  std::optional<double> largest_difference;  ///< between two values of the outputs

  // Only two right outputs that match have times.
  std::optional<double> speedup;  ///< of B over A: the median over the pairs of runs
  std::optional<double> low;
  std::optional<double> high;
  std::optional<double> a_s;  ///< the median time of the kernels
  std::optional<double> b_s;
  std::int64_t pairs = 0;
  bool has_fixed_size = false;   ///< --size would change nothing
  std::optional<double> wait_s;  ///< of a run for a GPU that stayed busy with other work
};

/// Everything that a run found. Each report is a function of this alone.
struct Result {
  ResultKind kind = ResultKind::run;
  Tool tool;
  Machine machine;
  bool complete = true;                 ///< false while the run goes on, and after an interruption
  std::optional<std::string> baseline;  ///< the device that --baseline named
  std::vector<std::string> warnings;    ///< about drivers and the machine
  std::vector<JobFile> jobs;
  std::map<std::string, std::string> size_meanings;  ///< what n counts, for each workload that says
  std::vector<Device> devices;
  std::vector<Case> cases;
  std::vector<Experiment> experiments;
  std::vector<Inspection> inspections;
  std::optional<Trace> trace;
  std::vector<Crossover> crossovers;
  std::vector<Finding> findings;
  std::vector<Prediction> predictions;
  std::vector<EditComparison> comparisons;
  std::vector<std::string> caveats;  ///< what a reader must know before trusting the verdicts
  std::vector<ProgramTrace> traces;
  std::vector<CostlyLine> costliest_lines;  ///< those of a case follow each other, costliest first
  std::vector<Fix> fixes;
  std::optional<PatchFile> patch;
  std::vector<TriedChange> tried_changes;
};

}  // namespace clcompare
