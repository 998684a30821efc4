#include <algorithm>

#include "analysis/causes.hpp"

namespace clcompare {
namespace {

// A gain must pass these as well as the samples' spread. The two timings were taken at different
// moments, and a processor that the system shares drifts more than a GPU.
constexpr double least_gain = 0.15;
constexpr double least_gain_on_host = 0.35;

/// The cases that would stand in for an experiment, had the user asked for them too.
std::vector<std::pair<std::string, CaseKey>> sibling_keys(const Examined& subject,
                                                          FindingCode cause) {
  std::vector<std::pair<std::string, CaseKey>> siblings;
  CaseKey key = subject.measured.key;
  const auto add_transfer = [&](Transfer transfer) {
    key.transfer = transfer;
    siblings.emplace_back("--transfer " + name_of(transfer), key);
  };
  if (cause == FindingCode::pageable_memory) {
    add_transfer(Transfer::pinned);
  } else if (cause == FindingCode::transfer_bound) {
    add_transfer(Transfer::mapped);
    add_transfer(Transfer::overlapped);
  } else if (cause == FindingCode::fp64_penalty) {
    key.precision = Precision::f32;
    siblings.emplace_back("--precision f32", key);
  } else if (cause == FindingCode::low_parallelism || cause == FindingCode::below_roof) {
    for (const std::string& variant : subject.index.variants_of(key.workload)) {
      key.variant = variant;
      siblings.emplace_back("--variant " + variant, key);
    }
  }
  return siblings;
}

}  // namespace

std::vector<Alternative> alternatives(const Examined& subject, FindingCode cause) {
  std::vector<Alternative> found;
  for (const Experiment* experiment : subject.index.experiments_on(subject.measured.key)) {
    if (experiment->tests == cause) found.push_back({experiment->change, &experiment->outcome});
  }
  for (const auto& [change, key] : sibling_keys(subject, cause)) {
    const Case* sibling = subject.index.find(key);
    if (sibling != nullptr && sibling != &subject.measured) found.push_back({change, sibling});
  }
  return found;
}

bool counts(const Examined& subject, const Alternative& alternative) {
  const Case& outcome = *alternative.outcome;
  return outcome.key.device == subject.device.id && is_timed(outcome) &&
         !is_implausible(subject.device, outcome);
}

std::optional<double> clear_gain(const Examined& subject, const Alternative& alternative,
                                 std::optional<Timing> Case::*phase, double work_ratio) {
  if (!counts(subject, alternative)) return std::nullopt;
  // Where the case was measured again unchanged, a change has to beat the better of the two.
  const Timing* control = &*(subject.measured.*phase);
  for (const Experiment* experiment : subject.index.experiments_on(subject.measured.key)) {
    const Case& again = experiment->outcome;
    if (experiment->tests == FindingCode::below_roof && again.key == subject.measured.key &&
        is_timed(again) && (again.*phase)->median_s < control->median_s) {
      control = &*(again.*phase);
    }
  }
  const Timing& before = *control;
  const Timing& measured = *(alternative.outcome->*phase);
  const Timing after{measured.median_s / work_ratio, measured.low_s / work_ratio,
                     measured.high_s / work_ratio};
  const double margin = runs_on_host(subject.device) ? least_gain_on_host : least_gain;
  if (!is_clearly_faster(after, before, margin)) return std::nullopt;
  return before.median_s / after.median_s;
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

std::optional<double> counted_work_ratio(const Case& measured, const Case& other) {
  if (measured.flops > 0.0 && other.flops > 0.0) return *other.flops / *measured.flops;
  if (measured.bytes > 0.0 && other.bytes > 0.0) return *other.bytes / *measured.bytes;
  return std::nullopt;
}

}  // namespace clcompare
