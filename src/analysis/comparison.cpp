#include "clcompare/analysis/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"

namespace clcompare {
namespace {

// Samples from one process understate how far a fresh run can differ, so a lead must also pass a
// fixed margin. Two users of the same cores differ the most from run to run.
constexpr double tie_margin = 0.05;
constexpr double tie_margin_on_host = 0.10;

/// A timing's median and bounds, without its samples.
struct Span {
  double median_s;
  double low_s;
  double high_s;
};

Span span_of(const Timing& timing, double extra_s = 0) {
  double low_s = std::min(timing.low_s, timing.median_s);
  double high_s = std::max(timing.high_s, timing.median_s);
  for (const double round_s : timing.round_medians_s) {
    low_s = std::min(low_s, round_s);
    high_s = std::max(high_s, round_s);
  }
  return {timing.median_s + extra_s, low_s + extra_s, high_s + extra_s};
}

Span span_in(const Case& measured, Scenario scenario) {
  const double extra_s = scenario == Scenario::cold ? startup_s(measured) : 0;
  Span kernel = span_of(*measured.kernel, extra_s);
  Span total = span_of(best_round_trip(measured), extra_s);
  // A round trip holds the kernel. If it was far quicker all the same, the machine changed its pace
  // between the two, and either time could have been the other.
  constexpr double contradiction = 1.5;
  if (measured.kernel->median_s > contradiction * best_round_trip(measured).median_s) {
    kernel.low_s = std::min(kernel.low_s, total.low_s);
    total.high_s = std::max(total.high_s, kernel.high_s);
  }
  return scenario == Scenario::resident ? kernel : total;
}

bool leads(const Span& faster, const Span& slower, double margin) {
  // With few samples the bounds are the extremes, and one stall must not hide a wide lead.
  constexpr double wide_lead = 2;
  if (faster.median_s * wide_lead < slower.low_s) return true;
  return faster.median_s * (1 + margin) < slower.median_s && faster.high_s < slower.low_s;
}

}  // namespace

ResultIndex::ResultIndex(const Result& result) : result_(&result) {
  for (const Device& device : result.devices) devices_.emplace(device.id, &device);
  for (const Inspection& inspection : result.inspections)
    inspections_.emplace(inspection.key, &inspection);

  std::set<std::pair<std::string, const Device*>> ran;  // devices sort in the result's order
  for (const Case& measured : result.cases) {
    cases_[measured.key] = &measured;
    variants_[measured.key.workload].insert(measured.key.variant);
    const Device& runner = device(measured.key.device);
    const bool stands_in = runner.type == DeviceType::cpu && is_timed(measured);
    const bool is_native =
        runner.type == DeviceType::native && measured.status != Status::unsupported;
    if (result.baseline ? runner.id == *result.baseline : is_native || stands_in) {
      ran.emplace(measured.key.workload, &runner);
    }
  }
  for (const auto& [workload, runner] : ran) {
    const Device*& chosen = baselines_[workload];
    if (chosen == nullptr || runner->type == DeviceType::native) chosen = runner;
  }
  for (const Experiment& experiment : result.experiments) {
    experiments_.emplace(experiment.subject, &experiment);
  }
}

const Device& ResultIndex::device(const std::string& id) const {
  const auto found = devices_.find(id);
  if (found == devices_.end()) {
    throw InputError("the result has a case on \"" + id + "\", which is not among its devices");
  }
  return *found->second;
}

const Case* ResultIndex::find(const CaseKey& key) const {
  const auto found = cases_.find(key);
  return found == cases_.end() ? nullptr : found->second;
}

const Device* ResultIndex::baseline_device(const std::string& workload) const {
  const auto found = baselines_.find(workload);
  return found == baselines_.end() ? nullptr : found->second;
}

std::optional<std::string> ResultIndex::native_variant(const std::string& workload,
                                                       const std::string& variant) const {
  for (const std::string& name : {variant, std::string("tuned"), std::string("default")}) {
    const auto first =
        cases_.lower_bound({workload, name, native_id, std::numeric_limits<std::int64_t>::min()});
    if (first == cases_.end()) continue;
    const CaseKey& key = first->first;
    if (key.workload == workload && key.variant == name && key.device == native_id) return name;
  }
  return std::nullopt;
}

std::string ResultIndex::at_size(const CaseKey& key) const {
  const Case* measured = find(key);
  if (measured != nullptr) return clcompare::at_size(*measured);
  const auto inspected = inspections_.find(key);
  return clcompare::at_size(
      {.key = key, .has_n = inspected == inspections_.end() || inspected->second->has_n});
}

std::vector<const Experiment*> ResultIndex::experiments_on(const CaseKey& subject) const {
  std::vector<const Experiment*> found;
  const auto [first, last] = experiments_.equal_range(subject);
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

std::vector<const Inspection*> ResultIndex::inspections_of(const CaseKey& subject) const {
  std::vector<const Inspection*> found;
  const auto [first, last] = inspections_.equal_range(subject);
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

const std::set<std::string>& ResultIndex::variants_of(const std::string& workload) const {
  return variants_.at(workload);
}

const Case* ResultIndex::baseline_case(const Case& measured) const {
  const Device* baseline = baseline_device(measured.key.workload);
  if (baseline == nullptr || baseline->id == measured.key.device) return nullptr;
  CaseKey key = measured.key;
  key.device = baseline->id;
  if (baseline->type == DeviceType::native) {
    key.variant = native_variant(key.workload, key.variant).value_or(key.variant);
  }
  const Case* same_mode = find(key);
  if (same_mode != nullptr) return same_mode;
  for (const Transfer transfer : {Transfer::none, Transfer::pinned, Transfer::pageable,
                                  Transfer::mapped, Transfer::overlapped}) {
    key.transfer = transfer;
    if (const Case* found = find(key)) return found;
  }
  return nullptr;
}

std::optional<Comparison> compare_cases(const ResultIndex& index, const Case& measured,
                                        const Case& baseline, Scenario scenario) {
  const Device& device = index.device(measured.key.device);
  const Device& reference = index.device(baseline.key.device);
  if (!is_timed(measured) || !is_timed(baseline)) return std::nullopt;
  if (is_implausible(device, measured) || is_implausible(reference, baseline)) return std::nullopt;
  if (scenario == Scenario::resident &&
      (kernel_crosses_link(device, measured) || kernel_crosses_link(reference, baseline)))
    return std::nullopt;

  const Span ours = span_in(measured, scenario);
  const Span theirs = span_in(baseline, runs_on_host(reference) ? Scenario::resident : scenario);
  const double margin =
      runs_on_host(device) && runs_on_host(reference) ? tie_margin_on_host : tie_margin;
  Comparison comparison{ours.median_s, theirs.median_s, theirs.median_s / ours.median_s};
  if (leads(ours, theirs, margin)) comparison.standing = Comparison::Standing::ahead;
  if (leads(theirs, ours, margin)) comparison.standing = Comparison::Standing::behind;
  return comparison;
}

std::optional<Comparison> compare_with_baseline(const ResultIndex& index, const Case& measured,
                                                Scenario scenario) {
  const Case* baseline = index.baseline_case(measured);
  if (baseline == nullptr) return std::nullopt;
  return compare_cases(index, measured, *baseline, scenario);
}

bool is_timed(const Case& measured) {
  return measured.status == Status::ok && measured.kernel && measured.total;
}

bool kernel_crosses_link(const Device& device, const Case& measured) {
  return measured.zero_copy && !device.shares_host_memory && !runs_on_host(device);
}

bool is_judged_mapped(const Case& measured) {
  return measured.mapped_total && measured.mapped_total->median_s < measured.total->median_s;
}

const Timing& best_round_trip(const Case& measured) {
  return is_judged_mapped(measured) ? *measured.mapped_total : *measured.total;
}

Case with_copies_only(Case measured) {
  measured.mapped_total.reset();
  return measured;
}

double startup_s(const Case& measured) {
  return measured.context_s + measured.build_s + measured.first_run_s;
}

double copies_s(const Case& measured) {
  return std::max(0.0, measured.total->median_s - measured.kernel->median_s);
}

std::int64_t runs_to_repay(double owed_s, double saved_s) {
  return static_cast<std::int64_t>(std::clamp(std::floor(owed_s / saved_s) + 1, 1.0, 1e18));
}

bool is_clearly_faster(const Timing& faster, const Timing& slower, double margin) {
  return leads(span_of(faster), span_of(slower), margin);
}

}  // namespace clcompare
