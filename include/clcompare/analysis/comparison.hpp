#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clcompare/result/host_devices.hpp"
#include "clcompare/result/result.hpp"

namespace clcompare {

/// Finds cases and devices in logarithmic time. It points into the result, which must outlive it
/// and not change.
class ResultIndex {
 public:
  explicit ResultIndex(const Result& result);

  const Result& result() const { return *result_; }
  const Device& device(const std::string& id) const;
  const Case* find(const CaseKey& key) const;

  /// The device that a workload's cases are held against: the one that --baseline named, else
  /// native if it ran the workload, else the first OpenCL CPU device that did. Null if none.
  const Device* baseline_device(const std::string& workload) const;

  /// The baseline's case for the same work, whatever its status. For native that is its variant
  /// of the same name, else its tuned one. Null for the baseline device's own cases.
  const Case* baseline_case(const Case& measured) const;

  /// The variant of a workload that native code answers `variant` with. Empty if it has none.
  std::optional<std::string> native_variant(const std::string& workload,
                                            const std::string& variant) const;

  /// " at n = 4096", or nothing for a job with no n.
  std::string at_size(const CaseKey& key) const;

  std::vector<const Experiment*> experiments_on(const CaseKey& subject) const;
  std::vector<const Inspection*> inspections_of(const CaseKey& subject) const;
  const std::set<std::string>& variants_of(const std::string& workload) const;

 private:
  const Result* result_;
  std::map<std::string, const Device*> devices_;
  std::map<CaseKey, const Case*> cases_;
  std::map<std::string, const Device*> baselines_;
  std::multimap<CaseKey, const Experiment*> experiments_;
  std::multimap<CaseKey, const Inspection*> inspections_;
  std::map<std::string, std::set<std::string>> variants_;
};

/// A case against its baseline in one scenario.
struct Comparison {
  enum class Standing { ahead, level, behind };
  double device_s = 0;
  double baseline_s = 0;
  double speedup = 0;                   ///< baseline_s / device_s
  Standing standing = Standing::level;  ///< level where the difference is within the noise
};

/// Empty unless both cases are ok and plausible, and for resident data if a kernel crosses the
/// link. A baseline on the CPU, native or OpenCL, counts with its kernel time in every scenario.
std::optional<Comparison> compare_with_baseline(const ResultIndex& index, const Case& measured,
                                                Scenario scenario);

/// The same for any two cases of the result's devices, such as the outcomes of experiments.
std::optional<Comparison> compare_cases(const ResultIndex& index, const Case& measured,
                                        const Case& baseline, Scenario scenario);

/// From this share of the cores' time on, other programs spoil a CPU's timings.
inline constexpr double harmful_contention = 0.2;

/// Whether a case is ok and has its times.
bool is_timed(const Case& measured);

/// Whether a GPU with memory of its own left mapped buffers in the host's, as AMD's do. The
/// kernel's time then holds the transfers, and says nothing of resident data or of the kernel's
/// quality.
bool kernel_crosses_link(const Device& device, const Case& measured);

/// Whether a timed case's round trip was shorter with mapped buffers than with copies.
bool is_judged_mapped(const Case& measured);

/// The round trip by which a timed case is judged: the shorter of `total` and `mapped_total`.
const Timing& best_round_trip(const Case& measured);

/// The case as if it had not been measured with mapped buffers.
Case with_copies_only(Case measured);

double startup_s(const Case& measured);

/// What a timed case's round trip takes beyond its kernels.
double copies_s(const Case& measured);

/// The fewest runs that, each saving `saved_s`, more than make up for `owed_s`.
std::int64_t runs_to_repay(double owed_s, double saved_s);

/// Whether `faster` leads by more than the share `margin`, and by more than either's spread.
bool is_clearly_faster(const Timing& faster, const Timing& slower, double margin);

}  // namespace clcompare
