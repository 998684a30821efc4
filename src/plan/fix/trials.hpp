#pragma once

#include <list>
#include <span>

#include "clcompare/plan/bench.hpp"
#include "clcompare/result/fix.hpp"
#include "clcompare/worker/workers.hpp"
#include "plan/fix/revision.hpp"
#include "plan/fix/simulations.hpp"

namespace clcompare {

struct Rejection {
  ChangeOutcome outcome = ChangeOutcome::failed;
  std::string reason;  ///< as in TriedChange
};

Rejection rejection_of(const Case& failed);

inline constexpr SamplingRule rough_timing{
    .warm_up_s = 0, .budget_s = 0.02, .ceiling_s = 0.05, .min_samples = 3, .max_samples = 9};

/// A candidate whose first runs take this many times as long as its base's needs no pairs.
inline constexpr double hopeless_slowdown = 2;

/// Runs revisions of one job on one device. Each output is held against that of the original, so
/// that small differences cannot add up from change to change.
class Trials {
 public:
  /// `baseline` is the timed case of the job as it is, and `task` repeats it.
  Trials(const Job& job, const Device& device, Task task, Case baseline, Workers& workers);

  /// Gets ready for `attempt`, and says why no change could be checked, if that is so. With
  /// `may_shrink`, a slow job is then tried at a smaller size.
  std::optional<std::string> prepare(bool may_shrink);

  /// Takes the job of another launch by the same program, with the same source files.
  void add_other_launch(const Job& job);

  const Job& job() const { return simulations_.job(); }
  const Device& device() const { return device_; }
  const Case& baseline() const { return baseline_; }

  /// At the size of the attempts, and at the job's own.
  Instance instance_of(const Job& job) const;
  Instance whole_instance_of(const Job& job) const;

  /// At each size at which a revision is run, and then the other launches. Throws an InputError.
  std::vector<Instance> all_instances_of(const Job& job) const;

  /// Whether the simulator is there, and can run the original.
  bool can_simulate() { return simulations_.can_run_original(size_); }
  const std::string& why_no_simulator() const { return simulations_.why_not(); }
  const std::vector<Inspection>& original_counts();

  /// One for each kernel, at the size of the attempts. Empty unless it can simulate.
  const std::vector<Inspection>& counts_of(Revision& revision);

  /// Does side by side what each revision needs before it runs: any simulation, and its build.
  void get_ready(std::span<Revision* const> revisions);

  /// Checks the output of a candidate, which is `base` with more changes, and times the two in
  /// turns. With a `wanted_gain`, the timing ends once it is plain whether that is reached.
  TriedChange attempt(Revision& base, Revision& candidate, double wanted_gain = 0);

  /// Checks a revision at other sizes and launches, on fresh data and in the simulator, and lists
  /// in `checks` what could be done.
  std::optional<Rejection> check_elsewhere(Revision& revision, std::vector<std::string>& checks);

 private:
  Choice choice_at(std::int64_t size, std::uint64_t seed = 0) const;
  Request request_for(const Job& job, const Choice& choice) const;
  Case run_original(const Choice& choice, const SamplingRule& rule);
  Case run_against_original(const Job& job, const Choice& choice, const SamplingRule& rule);
  std::filesystem::path outputs_folder(const Choice& choice) const;
  std::vector<std::int64_t> other_sizes(const Job& job) const;

  std::optional<Rejection> new_fault(Revision& revision, std::int64_t size);
  std::optional<Rejection> risk_to_gpu(Revision& revision);
  std::optional<Rejection> risk_at_own_size(const Revision& revision);
  std::optional<Rejection> check_as_other_launch(const Revision& of_captured);
  std::optional<Rejection> time_against(Revision& base, Revision& candidate, double wanted_gain,
                                        TriedChange& tried);

  Device device_;
  Task task_;
  Case baseline_;
  Workers& workers_;
  std::size_t candidate_;
  std::int64_t size_;
  Simulations simulations_;
  TemporaryFolder outputs_;
  std::map<std::filesystem::path, Case> original_runs_;
  std::list<Trials> other_launches_;
};

}  // namespace clcompare
