#pragma once

#include "clcompare/layer/capture_format.hpp"
#include "trace/summary.hpp"

namespace clcompare {

/// A program as it was compiled. A linked one has several.
struct StagedUnit {
  std::string source;
  std::string binary;  ///< if it has no source
  std::string options;
  std::filesystem::path folder;                ///< in which it was built
  std::map<std::string, std::string> headers;  ///< that clCompileProgram was given, by name
  bool operator==(const StagedUnit&) const = default;
};

/// A launch as the layer saved it.
struct StagedLaunch {
  std::filesystem::path folder;
  layer::LaunchNote note;
  std::vector<layer::ArgumentNote> arguments;
  std::string problem;  ///< why it has no data

  /// `ending` is "value", "before" or "after".
  std::filesystem::path file_of(std::size_t argument, const std::string& ending) const;
  bool has_changed(std::size_t argument) const;
  int changed_buffers() const;
  std::string read(const std::filesystem::path& file) const;
  std::vector<std::string> read_list(const std::filesystem::path& file) const;
  std::vector<StagedUnit> read_units() const;
};

std::vector<StagedLaunch> read_staged_launches(const std::filesystem::path& staging_folder);

/// The one of a kind that makes the best job. Null if the kind has none.
const StagedLaunch* most_typical(const std::vector<StagedLaunch>& staged, const KindTotal& kind);

/// The one that best stands for a kind whose work drifts from launch to launch. No time has a say.
const StagedLaunch* nearest_to_middle(const std::vector<StagedLaunch>& staged,
                                      const KindTotal& kind);

/// Up to three more launches of a kernel's code that differ from `kept` in a range, a value or a
/// buffer's size: those with the fewest and the most work-items, the first and the last.
std::vector<const StagedLaunch*> unlike_launches(const std::vector<StagedLaunch>& staged,
                                                 const std::vector<KindTotal>& kinds,
                                                 const std::string& kernel,
                                                 const StagedLaunch& kept);

}  // namespace clcompare
