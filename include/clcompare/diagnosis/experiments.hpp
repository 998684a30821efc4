#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clcompare/analysis/series.hpp"

namespace clcompare {

// An experiment measures a case again with one of these changes.

struct OtherSize {
  std::int64_t size = 0;
  bool tunes_again = false;
};
/// The baseline's run of the same work at another size.
struct BaselineAtSize {
  std::int64_t size = 0;
};
struct OtherTransfer {
  Transfer transfer = Transfer::pinned;
};
struct OtherPrecision {
  Precision precision = Precision::f32;
};
struct OtherGroups {
  std::vector<std::int64_t> local;  ///< empty for the job's own
  std::int64_t size = 0;            ///< the case's, or a nearby one that these groups divide
};
struct OtherVariant {
  std::string name;
};
struct OtherBuild {
  std::string options;
};
using Alteration = std::variant<OtherSize, BaselineAtSize, OtherTransfer, OtherPrecision,
                                OtherGroups, OtherVariant, OtherBuild>;

/// As the user would make the change: "--transfer mapped", "local = [64]".
std::string describe(const Alteration& change, const CaseKey& subject);

/// Whether the run has the case that the change would give.
bool is_in_run(const ResultIndex& index, const CaseKey& subject, const Alteration& change);

struct VariantWidth {
  std::string name;
  std::int64_t work_items = 0;  ///< of its widest launch
};

/// Runs the experiments on one case, and knows which changes its job can safely take.
class Experimenter {
 public:
  virtual ~Experimenter() = default;

  /// Measures and records. Empty if the job cannot take the change, or the run has that case.
  virtual std::optional<Case> attempt(FindingCode tests, const Alteration& change) = 0;

  /// `factor` times `size`, if that fits, and a run that takes `run_s` now would stay short.
  virtual std::optional<std::int64_t> larger_size(std::int64_t size, std::int64_t factor,
                                                  double run_s) const = 0;
  virtual std::optional<std::int64_t> smaller_size(std::int64_t divisor) const = 0;

  /// Groups of more than `group_items` that are worth a try, best first.
  virtual std::vector<OtherGroups> larger_groups(std::int64_t group_items) const = 0;
  virtual std::vector<VariantWidth> variants() const = 0;
  virtual std::string default_variant() const = 0;
};

/// Asks for the experiments that the symptoms of a timed case call for.
void investigate(const ResultIndex& index, const Series& series, const Case& measured,
                 Experimenter& experimenter);

}  // namespace clcompare
