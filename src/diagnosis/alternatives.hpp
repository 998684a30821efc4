#pragma once

#include "diagnosis/cause.hpp"

namespace clcompare {

/// The subject's work done another way: by an experiment, or by another case of the run.
struct Alternative {
  std::string change;
  const Case* outcome;
};

/// The experiments that bear on a cause, valid or not. A case that the user asked for stands in
/// for the experiment that would make one of these `changes`.
std::vector<Alternative> alternatives(const Examined& subject, const OpenEnum<FindingCode>& cause,
                                      const std::vector<Alteration>& changes = {});

/// One for each variant of the workload that the run has.
std::vector<Alteration> measured_variants(const Examined& subject);

/// Whether an alternative ran on the subject's device and gave a right result in a credible time.
bool counts(const Examined& subject, const Alternative& alternative);
bool any_counts(const Examined& subject, const std::vector<Alternative>& tried);

/// How many times faster `phase` became, if that is beyond the noise. `work_ratio` allows for an
/// alternative that does more work or less.
std::optional<double> clear_gain(const Examined& subject, const Alternative& alternative,
                                 std::optional<Timing> Case::*phase, double work_ratio = 1);

struct Improvement {
  Alternative alternative;
  double gain;
};

/// The alternative with the largest clear gain, among those of the subject's own size.
std::optional<Improvement> best_of(const Examined& subject, const std::vector<Alternative>& tried,
                                   std::optional<Timing> Case::*phase);

/// "With local = [64] the kernel falls from 2 ms to 1 ms."
std::string describe_fall(const Improvement& best);

/// How many times more work `other` does, by the job's own counts.
std::optional<double> counted_work_ratio(const Case& measured, const Case& other);

/// A case that runs longer than this is not run again with only a detail changed.
inline constexpr double slowest_repeat_s = 1;

/// Whether a change to the kernel's build or groups could show, and is quick to try.
bool is_worth_rerunning(const Examined& subject);

}  // namespace clcompare
