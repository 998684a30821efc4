#include "clcompare/plan/experiments.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/experiments.hpp"
#include "clcompare/diagnosis/tried_cures.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/kernel_changes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"
#include "plan/bench/watchdog.hpp"

namespace clcompare {
namespace {

/// No experiment on a case starts after this long.
constexpr double full_budget_s = 15;
constexpr double quick_budget_s = 5;

/// The longest run that a larger size may be expected to take.
constexpr double slowest_larger_s = 0.3;
constexpr std::int64_t largest_working_set_bytes = 256 * mebi;

/// What doubling n is taken to cost a job that counts no work: six nested loops.
constexpr double uncounted_growth = 64;

std::int64_t most_work_items(const Instance& instance) {
  std::int64_t most = 0;
  for (const Dispatch& dispatch : instance.dispatches) {
    most = std::max(most, items_in(dispatch.global));
  }
  return most;
}

/// The task's candidate as the job lists it: --local overrides some values in a case's tuning.
std::optional<Tuning> own_tuning(const Job& job, const Task& task) {
  const auto& candidates = variant_of(job, task).candidates;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (tuning_of(job, task, i) == task.tuning) return candidates[i].tuning;
  }
  return std::nullopt;
}

/// Makes a change to a task.
struct TaskEditor {
  Task& task;

  void operator()(const OtherSize& change) const {
    task.size = change.size;
    if (change.tunes_again) task.tuning.reset();
  }
  void operator()(const BaselineAtSize& change) const { (*this)(OtherSize{change.size, true}); }
  void operator()(const OtherTransfer& change) const { task.transfer = change.transfer; }
  void operator()(const OtherPrecision& change) const { task.precision = change.precision; }
  void operator()(const OtherBuild& change) const { task.extra_options = change.options; }
  void operator()(const OtherGroups& change) const {
    task.local = change.local;
    task.size = change.size;
  }
  void operator()(const OtherVariant& change) const {
    task.variant = change.name;
    task.tuning.reset();
    task.local.clear();
  }
};

/// Whether a change keeps the kernel and its work as they are, so that noise could pass for a gain.
bool is_detail(const Alteration& change) {
  return std::holds_alternative<OtherGroups>(change) ||
         std::holds_alternative<OtherBuild>(change) ||
         std::holds_alternative<OtherPrecision>(change);
}

/// Whether a cure has confirmed a cause beyond doubt, so that an experiment would decide nothing.
bool is_cured(const Result& result, const CaseKey& key, FindingCode code) {
  return std::ranges::any_of(result.tried_changes, [&](const TriedChange& tried) {
    return tried.key == key && tried.tests == name_of(code) && is_convincing(tried);
  });
}

/// A case to experiment on, and the means to do it.
struct CaseSetup {
  const Job& job;
  const ResultIndex& index;  ///< of the result as it was before any experiment
  const Case& subject;
  Task task;  ///< measures the subject again
  Bench& bench;
  std::function<void(const std::string& change)> announce;
  std::function<void(const Experiment&)> record;
  double allowed_s;
};

class CaseExperimenter : public Experimenter {
 public:
  explicit CaseExperimenter(CaseSetup setup)
      : setup_(std::move(setup)), device_(setup_.index.device(setup_.subject.key.device)) {}

  std::optional<Case> attempt(FindingCode tests, const Alteration& change) override {
    const CaseKey& key = setup_.subject.key;
    const Task task = changed(change);
    const Device* device = device_for(change);
    Experiment experiment{key, tests, describe(change, key)};
    if (device == nullptr || is_in_run(setup_.index, key, change) || !is_possible(change) ||
        is_cured(setup_.index.result(), key, tests) ||
        !tried_.emplace(device->id, experiment.change).second) {
      return std::nullopt;
    }
    if (const auto reason = reason_to_skip(*device, task)) {
      experiment.outcome = {
          .key = {key.workload, task.variant, device->id, task.size, task.precision, task.transfer},
          .status = Status::skipped,
          .reason = *reason};
    } else {
      measure(experiment, *device, task);
    }
    setup_.record(experiment);
    const Case& outcome = experiment.outcome;
    if (is_detail(change) && is_timed(outcome) &&
        outcome.kernel->median_s < setup_.subject.kernel->median_s / 1.1) {
      needs_control_ = true;
    }
    return outcome;
  }

  /// A gain may only mean that the first measurement met a busy moment. The control runs however
  /// late it is, since other outcomes depend on it.
  void run_control() {
    if (!needs_control_) return;
    Experiment control{
        .subject = setup_.subject.key, .change = "nothing changed", .is_control = true};
    measure(control, device_, setup_.task);
    setup_.record(control);
  }

  std::optional<std::int64_t> larger_size(std::int64_t size, std::int64_t factor,
                                          double run_s) const override {
    const Task task = changed(OtherSize{size});
    Task larger = task;
    if (__builtin_mul_overflow(size, factor, &larger.size) || !can_run_at(setup_.job, larger))
      return std::nullopt;
    const auto before = instance_for(setup_.job, task);
    const auto after = instance_for(setup_.job, larger);
    if (!before || !after) return std::nullopt;

    double growth = factor == 2 ? uncounted_growth : uncounted_growth * uncounted_growth;
    if (before->flops > 0.0 || before->bytes > 0.0) {
      growth = std::max({1.0 * factor,
                         after->flops.value_or(0) / std::max(1.0, before->flops.value_or(1)),
                         after->bytes.value_or(0) / std::max(1.0, before->bytes.value_or(1))});
    }
    if (growth * run_s > slowest_larger_s || watchdog_risk(device_, growth * run_s) ||
        std::cmp_greater(data_bytes(*after), largest_working_set_bytes))
      return std::nullopt;
    return larger.size;
  }

  std::optional<std::int64_t> smaller_size(std::int64_t divisor) const override {
    const std::int64_t step = setup_.job.size.multiple_of;
    const std::int64_t size = setup_.task.size / divisor / step * step;
    if (size < 1 || !can_run_at(setup_.job, changed(OtherSize{size}))) return std::nullopt;
    return size;
  }

  std::vector<OtherGroups> larger_groups(std::int64_t group_items) const override {
    std::vector<OtherGroups> changes;
    for (const Task& task :
         with_larger_groups(setup_.bench.executor(), setup_.job, device_, setup_.task, group_items))
      changes.push_back({task.local, task.size});
    return changes;
  }

  std::string default_variant() const override { return setup_.job.default_variant; }

  std::vector<VariantWidth> variants() const override {
    std::vector<VariantWidth> widths;
    for (const Variant& variant : setup_.job.variants) {
      if (const auto instance = instance_for(setup_.job, changed(OtherVariant{variant.name})))
        widths.push_back({variant.name, most_work_items(*instance)});
    }
    return widths;
  }

 private:
  Task changed(const Alteration& change) const {
    Task task = setup_.task;
    std::visit(TaskEditor{task}, change);
    // Only other sizes are held against the baseline.
    if (!std::holds_alternative<OtherSize>(change)) task.tries_maps = false;
    return task;
  }

  std::optional<std::string> reason_to_skip(const Device& device, const Task& task) const {
    if (watch_.elapsed_s() > setup_.allowed_s)
      return "the time for experiments on this case ran out";
    if (&device != &device_ || task.size > setup_.task.size)
      return std::nullopt;  // see larger_size
    // Nothing tells how long other code will take.
    const double allowance = task.variant == setup_.task.variant ? 1 : 4;
    const double share = 1.0 * task.size / setup_.task.size;
    return watchdog_risk(device, allowance * share * longest_launch_s(setup_.subject));
  }

  const Device* device_for(const Alteration& change) const {
    if (!std::holds_alternative<BaselineAtSize>(change)) return &device_;
    const Case* baseline = setup_.index.baseline_case(setup_.subject);
    if (baseline == nullptr || !is_timed(*baseline)) return nullptr;
    return &setup_.index.device(baseline->key.device);
  }

  bool is_possible(const Alteration& change) const {
    const Task task = changed(change);
    if (std::ranges::count(setup_.job.precisions, task.precision) == 0) return false;
    const auto instance = instance_for(setup_.job, task);
    return instance && (task.transfer != Transfer::overlapped || instance->split);
  }

  void measure(Experiment& experiment, const Device& device, const Task& task) const {
    setup_.announce(experiment.change);
    experiment.outcome = setup_.bench.measure(setup_.job, device, task);
  }

  CaseSetup setup_;
  const Device& device_;
  Stopwatch watch_;
  std::set<std::pair<std::string, std::string>> tried_;  ///< by device and change
  bool needs_control_ = false;
};

}  // namespace

void run_experiments(const RunPlan& plan, Bench& bench, Result& result, const Observer& observer) {
  const Result before = result;
  const ResultIndex index(before);
  const auto all = all_series(index);
  const auto record = [&](const Experiment& experiment) {
    result.experiments.push_back(experiment);
    observer.changed();
  };
  for (const Series& series : all) {
    if (series.device->type == DeviceType::native) continue;
    for (const Case* subject : cases_to_explain(index, series)) {
      const CaseKey& key = subject->key;
      if (!is_worth_speeding_up(plan, key)) continue;
      const auto announce = [&](const std::string& change) {
        observer.progress(1.0 * (&series - all.data()) / all.size(),
                          fmt::format("{} on {}: trying {}", key.workload, key.device, change));
      };
      const Job& job = *std::ranges::find(plan.jobs, key.workload, &Job::name);
      Task task = task_to_repeat(plan, *subject);
      task.tuning = own_tuning(job, task);
      CaseExperimenter experimenter({job, index, *subject, task, bench, announce, record,
                                     plan.quick ? quick_budget_s : full_budget_s});
      investigate(index, series, *subject, experimenter);
      experimenter.run_control();
    }
  }
}

}  // namespace clcompare
