#include "diagnosis/alternatives.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

// A gain must pass these as well as the samples' spread. The two timings were taken at different
// moments, and a processor that the system shares drifts more than a GPU.
constexpr double least_gain = 0.15;
constexpr double least_gain_on_host = 0.35;

/// The case that differs from `key` by a change, if a user can ask for such a case.
std::optional<CaseKey> changed_key(CaseKey key, const Alteration& change) {
  if (const auto* other = std::get_if<OtherTransfer>(&change)) {
    key.transfer = other->transfer;
  } else if (const auto* narrower = std::get_if<OtherPrecision>(&change)) {
    key.precision = narrower->precision;
  } else if (const auto* variant = std::get_if<OtherVariant>(&change)) {
    key.variant = variant->name;
  } else {
    return std::nullopt;
  }
  return key;
}

struct ChangeNamer {
  const CaseKey& subject;

  std::string operator()(const OtherSize& change) const {
    return "--size " + format_size(change.size);
  }
  std::string operator()(const BaselineAtSize& change) const {
    return (*this)(OtherSize{change.size});
  }
  std::string operator()(const OtherTransfer& change) const {
    return "--transfer " + name_of(change.transfer);
  }
  std::string operator()(const OtherPrecision& change) const {
    return "--precision " + name_of(change.precision);
  }
  std::string operator()(const OtherVariant& change) const { return "--variant " + change.name; }
  std::string operator()(const OtherBuild& change) const { return change.options; }
  std::string operator()(const OtherGroups& change) const {
    if (change.local.empty()) return "the job's own `local`";
    return fmt::format("local = [{}]{}", fmt::join(change.local, ", "),
                       change.size == subject.size ? "" : " at n = " + format_size(change.size));
  }
};

}  // namespace

std::string describe(const Alteration& change, const CaseKey& subject) {
  return std::visit(ChangeNamer{subject}, change);
}

bool is_in_run(const ResultIndex& index, const CaseKey& subject, const Alteration& change) {
  const auto key = changed_key(subject, change);
  return key && index.find(*key) != nullptr;
}

std::vector<Alternative> alternatives(const Examined& subject, const OpenEnum<FindingCode>& cause,
                                      const std::vector<Alteration>& changes) {
  const CaseKey& key = subject.measured.key;
  std::vector<Alternative> found;
  for (const Experiment* experiment : subject.index.experiments_on(key)) {
    if (experiment->tests == cause && !experiment->is_control)
      found.push_back({experiment->change, &experiment->outcome});
  }
  for (const Alteration& change : changes) {
    const Case* sibling = subject.index.find(changed_key(key, change).value_or(key));
    if (sibling != nullptr && sibling->key != key)
      found.push_back({describe(change, key), sibling});
  }
  return found;
}

std::vector<Alteration> measured_variants(const Examined& subject) {
  std::vector<Alteration> changes;
  for (const std::string& name : subject.index.variants_of(subject.measured.key.workload))
    changes.emplace_back(OtherVariant{name});
  return changes;
}

bool counts(const Examined& subject, const Alternative& alternative) {
  const Case& outcome = *alternative.outcome;
  return outcome.key.device == subject.device.id && is_timed(outcome) &&
         !is_implausible(subject.device, outcome);
}

bool any_counts(const Examined& subject, const std::vector<Alternative>& tried) {
  return std::ranges::any_of(tried, [&](const Alternative& one) { return counts(subject, one); });
}

std::optional<double> clear_gain(const Examined& subject, const Alternative& alternative,
                                 std::optional<Timing> Case::*phase, double work_ratio) {
  if (!counts(subject, alternative)) return std::nullopt;
  // Where the case was measured again unchanged, a change has to beat the better of the two.
  const Case* control = &subject.measured;
  for (const Experiment* experiment : subject.index.experiments_on(subject.measured.key)) {
    const Case& again = experiment->outcome;
    if (experiment->is_control && is_timed(again) &&
        (again.*phase)->median_s < (control->*phase)->median_s)
      control = &again;
  }
  const Timing& before = *(control->*phase);
  const Timing& measured = *(alternative.outcome->*phase);
  const Timing after{measured.median_s / work_ratio, measured.low_s / work_ratio,
                     measured.high_s / work_ratio};
  const double margin = runs_on_host(subject.device) ? least_gain_on_host : least_gain;
  const double gain = before.median_s / after.median_s;
  if (!is_clearly_faster(after, before, margin) ||
      load_explains(*control, *alternative.outcome, gain))
    return std::nullopt;
  return gain;
}

std::optional<Improvement> best_of(const Examined& subject, const std::vector<Alternative>& tried,
                                   std::optional<Timing> Case::*phase) {
  std::optional<Improvement> best;
  for (const Alternative& alternative : tried) {
    if (alternative.outcome->key.size != subject.measured.key.size) continue;
    const auto gain = clear_gain(subject, alternative, phase);
    if (gain && (!best || *gain > best->gain)) best = {alternative, *gain};
  }
  return best;
}

std::string describe_fall(const Improvement& best) {
  const Case& outcome = *best.alternative.outcome;
  const double after_s = outcome.kernel->median_s;
  return fmt::format("With {} the kernel falls from {} to {}{}.", best.alternative.change,
                     format_seconds(after_s * best.gain), format_seconds(after_s),
                     outcome.check == Check::verified ? ", and its output is still right" : "");
}

bool is_worth_rerunning(const Examined& subject) {
  return subject.total_s < slowest_repeat_s &&
         2 * fixed_costs(subject.device, subject.measured).launches_s < subject.kernel_s;
}

std::optional<double> counted_work_ratio(const Case& measured, const Case& other) {
  if (measured.flops > 0.0 && other.flops > 0.0) return *other.flops / *measured.flops;
  if (measured.bytes > 0.0 && other.bytes > 0.0) return *other.bytes / *measured.bytes;
  return std::nullopt;
}

}  // namespace clcompare
