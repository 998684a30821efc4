#include "plan/run/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/series.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/forecast.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/watchdog.hpp"
#include "plan/run/bracket.hpp"
#include "plan/run/disturbed_cases.hpp"

namespace clcompare {
namespace {

/// What a default sweep may spend.
struct Budget {
  double run_s;
  double refining_s;
  double top_factor;  ///< on the time for samples at the top size, which gives the headline figures
  bool finishes_last_rungs;
};
constexpr Budget full_budget{
    .run_s = 0.2, .refining_s = 4, .top_factor = 3, .finishes_last_rungs = true};
constexpr Budget quick_budget{
    .run_s = 0.04, .refining_s = 0.06, .top_factor = 2, .finishes_last_rungs = false};

/// A built-in's rungs below the top draw the curves, and show where to look for a crossover. The
/// sizes that are then added around it get the full rule.
SamplingRule for_a_rung(SamplingRule rule) {
  rule.warm_up_s = 1e-3;
  rule.budget_s = 5e-3;
  rule.patience_s = 0.04;
  rule.max_samples = 12;
  rule.spacing_s /= 2;
  return rule;
}

class Sweep {
 public:
  Sweep(const RunPlan& plan, const PlannedSeries& series, Bench& bench, Result& result,
        const Observer& observer)
      : series_(series),
        job_(*series.job),
        bench_(bench),
        result_(result),
        observer_(observer),
        save_folder_(plan.save_folder),
        budget_(plan.quick ? quick_budget : full_budget) {
    for (const auto& device : result.devices) {
      if (device.type != DeviceType::native || native_variant_for(job_, series.task.variant))
        devices_.push_back(device);
    }
  }

  void climb() {
    for (const auto size : series_.sizes) {
      auto task = task_at(size);
      task.save_folder = save_folder_;
      if (has_brief_rungs() && size != series_.sizes.back()) task.rule = for_a_rung(task.rule);
      measure_on(devices_, task);
      share_done_ += 0.8 / series_.sizes.size();
    }
  }

  void refine() {
    const Stopwatch watch;
    for (bool swapped = false; !series_.is_budgeted || watch.elapsed_s() < budget_.refining_s;
         swapped = !swapped) {
      const Result part = own_part();
      const ResultIndex index(part);
      const auto crossovers = crossovers_by_urgency(part);
      std::optional<std::int64_t> size;
      const auto open = std::ranges::find_if(crossovers, [&](const Crossover& crossover) {
        size = next_size(index, crossover);
        return size.has_value();
      });
      if (open == crossovers.end()) return;
      ++steps_[{open->device, open->scenario}];
      // Taking turns to go first keeps drift in clocks or load from favouring either.
      std::vector pair{device(open->device), device(open->baseline)};
      if (swapped) std::swap(pair[0], pair[1]);
      measure_on(pair, task_at(*size));
    }
  }

  /// Where the top size was skipped, a rung gives the headline figures, and needs more samples.
  void finish_last_rungs() {
    if (!has_brief_rungs() || !budget_.finishes_last_rungs) return;
    const Result part = own_part();
    const ResultIndex index(part);
    std::set<CaseKey> keys;
    for (const Series& series : all_series(index)) {
      const Case* leading = leading_case(index, series);
      if (leading == nullptr || leading->key.size == series_.sizes.back()) continue;
      keys.insert(leading->key);
      const Case* baseline = index.baseline_case(*leading);
      if (baseline != nullptr && is_timed(*baseline)) keys.insert(baseline->key);
    }
    for (const CaseKey& key : keys) {
      Case& first = *std::ranges::find(result_.cases, key, &Case::key);
      if (auto again = measure_again(first)) first = std::move(*again);
      observer_.changed();
    }
  }

  /// A disturbance only ever adds time, so the faster of a doubtful case's two measurements stands.
  void settle_doubts() {
    for (const CaseKey& key : disturbed_cases(own_part())) {
      Case& first = *std::ranges::find(result_.cases, key, &Case::key);
      if (first.doubted_kernel_s) continue;
      first.doubted_kernel_s = first.kernel->median_s;
      auto again = measure_again(first);
      if (again && time_taken_s(*again) < time_taken_s(first)) first = std::move(*again);
      observer_.changed();
    }
  }

 private:
  bool has_brief_rungs() const { return series_.is_budgeted && job_.built_in; }

  /// Gives a case that can take the place of `first`, if it is ok. A failure is marked on `first`.
  std::optional<Case> measure_again(Case& first) {
    const Device& on = device(first.key.device);
    announce(on, first.key.size);
    Task task = task_at(first.key.size);
    task.tuning = first.tuning;
    Case again = bench_.measure(job_, on, task);
    if (is_failure(again.status)) copy_failure(first, again, "when measured again, ");
    if (again.status != Status::ok) return std::nullopt;
    again.check = first.check;
    again.check_note = first.check_note;
    again.trials = first.trials;
    again.doubted_kernel_s = first.doubted_kernel_s;
    return again;
  }

  /// A product, so that a stall in a short kernel weighs as much as one in a long round trip.
  static double time_taken_s(const Case& measured) {
    return std::sqrt(measured.kernel->median_s * measured.total->median_s);
  }

  void announce(const Device& on, std::int64_t size) const {
    const std::string at = job_.size.has_n ? " at n = " + format_size(size) : "";
    observer_.progress(share_done_, fmt::format("{}{} on {}", job_.name, at, on.id));
  }

  /// A result with this series' cases alone.
  Result own_part() const {
    Result part{.baseline = result_.baseline, .devices = devices_};
    for (const auto& on : devices_) {
      for (const auto* measured : cases_on(on)) part.cases.push_back(*measured);
    }
    return part;
  }

  Task task_at(std::int64_t size) const {
    auto task = series_.task;
    task.size = size;
    if (series_.is_sweep && size == series_.sizes.back()) {
      task.rule.warm_up_s *= 2;
      task.rule.budget_s *= budget_.top_factor;
      task.rule.spacing_s *= budget_.top_factor;
    }
    return task;
  }

  const Device& device(const std::string& id) const {
    return *std::ranges::find(devices_, id, &Device::id);
  }

  /// This series' cases on one device, by ascending size.
  std::vector<const Case*> cases_on(const Device& on) const {
    auto key = key_for(job_, on, series_.task);
    std::vector<const Case*> cases;
    for (const auto& measured : result_.cases) {
      key.size = measured.key.size;
      if (measured.key == key) cases.push_back(&measured);
    }
    std::ranges::sort(cases, {}, [](const Case* measured) { return measured->key.size; });
    return cases;
  }

  bool is_measured(const CaseKey& key) const {
    return std::ranges::count(result_.cases, key, &Case::key) > 0;
  }

  Case measure_within_budget(const Device& on, const Task& task) {
    if (series_.is_budgeted) {
      auto smaller = cases_on(on);
      std::erase_if(smaller, [&](const Case* measured) { return measured->key.size > task.size; });
      const auto instance = instantiate(job_, choice_for(task));
      // A user's kernel is there to be measured at its default size, however slow it is.
      const double limit_s = job_.built_in ? budget_.run_s : 5 * full_budget.run_s;
      const Prospect next{task.size, instance.flops, instance.bytes};
      auto reason = watchdog_risk(on, smaller, next);
      if (reason) *reason += fmt::format("; --size {} runs it anyway", format_size(task.size));
      if (!reason) reason = too_slow(smaller, next, limit_s);
      if (reason)
        return {.key = key_for(job_, on, task), .status = Status::skipped, .reason = *reason};
    }
    return bench_.measure(job_, on, task);
  }

  void measure_on(const std::vector<Device>& devices, const Task& task) {
    const auto first_new = result_.cases.size();
    for (const auto& on : devices) {
      if (is_measured(key_for(job_, on, task))) continue;
      announce(on, task.size);
      result_.cases.push_back(measure_within_budget(on, task));
      observer_.changed();
    }
    std::vector<Case*> fresh;
    for (auto i = first_new; i < result_.cases.size(); ++i) fresh.push_back(&result_.cases[i]);
    bench_.cross_check(job_, task, fresh);
    report_failed_reference();
  }

  /// A broken native function must fail the run even where native was not selected.
  void report_failed_reference() {
    if (std::ranges::count(devices_, native_id, &Device::id) == 0)
      add_failed_reference(bench_, result_);
  }

  /// What people ask first comes first: GPUs before CPUs, and warm runs before cold ones.
  /// Equals take turns, so that a short budget narrows them all.
  std::vector<Crossover> crossovers_by_urgency(const Result& part) {
    auto crossovers = find_crossovers(part);
    std::ranges::stable_sort(crossovers, {}, [&](const Crossover& crossover) {
      return std::tuple(crossover.scenario == Scenario::cold, device(crossover.device).type,
                        steps_[{crossover.device, crossover.scenario}]);
    });
    return crossovers;
  }

  /// A size that would narrow a crossover's bracket, if it is still too wide.
  std::optional<std::int64_t> next_size(const ResultIndex& index, const Crossover& crossover) {
    if (!crossover.size) return std::nullopt;
    Bracket bracket{.starts_behind = crossover.behind_at.has_value(),
                    .steps_taken = steps_[{crossover.device, crossover.scenario}]};
    for (const auto* measured : cases_on(device(crossover.device))) {
      const auto size = measured->key.size;
      if (size < crossover.behind_at.value_or(0) || size > *crossover.size) continue;
      const auto comparison = compare_with_baseline(index, *measured, crossover.scenario);
      bracket.points.push_back(
          {size, comparison ? std::optional(comparison->speedup) : std::nullopt});
    }
    const auto size = size_to_narrow(bracket, job_.size);
    return size && can_run_at(job_, task_at(*size)) ? size : std::nullopt;
  }

  const PlannedSeries& series_;
  const Job& job_;
  Bench& bench_;
  Result& result_;
  const Observer& observer_;
  std::optional<std::filesystem::path> save_folder_;
  Budget budget_;
  std::vector<Device> devices_;  ///< those that can run the job
  double share_done_ = 0;
  std::map<std::pair<std::string, Scenario>, int> steps_;  ///< taken for each device's crossovers
};

}  // namespace

void add_failed_reference(const Bench& bench, Result& result) {
  const auto& failed = bench.failed_reference();
  if (!failed || !is_failure(failed->status)) return;
  if (std::ranges::count(result.cases, failed->key, &Case::key) > 0) return;
  if (std::ranges::count(result.devices, native_id, &Device::id) == 0) {
    result.devices.push_back({.id = native_id,
                              .name = result.machine.cpu,
                              .platform = native_id,
                              .type = DeviceType::native});
  }
  result.cases.push_back(*failed);
}

void measure_series(const RunPlan& plan, const PlannedSeries& series, Bench& bench, Result& result,
                    const Observer& observer) {
  Sweep sweep(plan, series, bench, result, observer);
  sweep.climb();
  sweep.finish_last_rungs();
  sweep.settle_doubts();
  if (!series.is_sweep) return;
  sweep.refine();
  sweep.settle_doubts();
}

}  // namespace clcompare
