#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/job/instance.hpp"
#include "clcompare/result/finding_codes.hpp"

// Proposes changes to the source of a kernel. Nothing here runs or measures one.

namespace clcompare {

/// Replaces some bytes of a file's text, as a Program holds it: with Unix line ends.
struct Edit {
  std::string file;  ///< as text_of_file takes it
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

/// What is known of one argument, over all launches of the kernel.
struct ArgumentFacts {
  std::optional<std::int64_t> fixed_value;  ///< of an integer that is the same in each launch
  std::optional<std::int64_t> bytes;        ///< the most that a buffer or local memory has
  bool shares_buffer = false;               ///< some launch passes its buffer twice
};

struct RewriteRequest {
  Program program;
  std::map<std::string, std::string> edited_files;  ///< texts that replace the program's own
  std::string kernel;
  DeviceType device_type = DeviceType::gpu;
  std::int64_t local_memory_bytes = 0;  ///< of the device
  std::vector<ArgumentFacts> arguments;
  std::vector<std::int64_t> global;  ///< of its costliest launch
  std::vector<std::int64_t> local;   ///< empty where the driver chooses
  bool wants_only_traits = false;

  /// Those that are run beside it. A helper that any other kernel calls is changed in a copy.
  std::vector<std::string> checked_kernels;
};

/// What a rewritten kernel needs of each of its launches.
struct LaunchChange {
  bool swaps_dimensions = false;  ///< 0 and 1, of the range, its offset and the work-group

  /// Dimension 0 of the range is divided by this, and rounded up to whole work-groups.
  std::int64_t elements_per_item = 1;
};

/// One change that can be tried by itself. Its edits do not overlap.
struct Rewrite {
  std::string kind;    ///< the name of its file in src/rewrite/rewrites
  std::string change;  ///< follows "is 3.1x faster": "with its loops unrolled for radius = 10"
  std::vector<std::string> conditions;  ///< sentences that must hold for it to be right
  bool trades_accuracy = false;
  std::vector<FindingCode> cures;
  std::string file;
  std::vector<std::int64_t> lines;  ///< whose cost it is to lower, in the text that it was given
  std::vector<Edit> edits;
  LaunchChange launch;
  bool adds_local_memory = false;
  bool rests_on_sizes = false;  ///< it may overrun with other work-groups or buffers than were seen
  std::vector<std::string> other_kernels;  ///< that call a function which it edits
  bool clears_the_way = false;  ///< it takes stores out of a loop, so other changes may gain more
};

/// What the kernel's code allows of its launch, with the functions that it calls.
struct KernelTraits {
  bool depends_on_groups = true;  ///< so another work-group size may change its results

  /// Another rounding, anywhere in its program, may change an index or keep a loop from ending.
  bool is_steered_by_rounding = true;

  bool names_non_finite_values = false;  ///< its program has INFINITY, isnan or the like
};

struct Proposals {
  std::vector<Rewrite> rewrites;  ///< alternatives for one place follow each other, the best first
  KernelTraits traits;
};

/// Two rewrites are combined by applying one, and asking again with its `edited_files`.
std::string apply_edits(std::string text, const std::string& file, const std::vector<Edit>& edits);

/// Loads libclang, so only a worker may call it: see Workers::propose_rewrites. Throws a
/// CaseFailure, which is `skipped` if libclang is not installed, and `build_failed` if it cannot
/// read the kernel.
Proposals propose_rewrites(const RewriteRequest& request);

}  // namespace clcompare
