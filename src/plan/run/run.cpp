#include "clcompare/plan/run.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/plan/roofs.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/run/sweep.hpp"

namespace clcompare {
namespace {

constexpr int default_rounds = 3;

/// A run this long is steady enough, and repeating it would cost much.
constexpr double longest_repeated_s = 0.25;

/// A case, and the series that can measure it again.
struct Repeatable {
  const PlannedSeries* series;
  std::size_t index;  ///< in Result::cases
};

int rounds_for(const RunPlan& plan, const PlannedSeries& series, const Case& measured) {
  if (measured.status != Status::ok) return 1;
  if (plan.rounds) return *plan.rounds;
  if (!plan.in_program.empty()) return 1;  // The times that count are the program's own.
  return plan.quick || series.is_sweep || measured.total->median_s > longest_repeated_s
             ? 1
             : default_rounds;
}

void add_round(Case& measured, const Case& round) {
  if (is_failure(round.status)) return copy_failure(measured, round, "in a later round, ");
  if (round.status != Status::ok) return;
  for (const auto phase : {&Case::to_device, &Case::kernel, &Case::kernel_device, &Case::readback,
                           &Case::total, &Case::mapped_total}) {
    if (measured.*phase && round.*phase) merge_round(*(measured.*phase), *(round.*phase));
  }
  const double rounds = measured.kernel->round_medians_s.size();
  const auto add_to_mean = [&](std::optional<double>& mean, const std::optional<double>& value) {
    if (value) mean = mean ? *mean + (*value - *mean) / rounds : *value;
  };
  add_to_mean(measured.cores_used, round.cores_used);
  add_to_mean(measured.contention, round.contention);
  measured.most_cores_used = std::max(measured.most_cores_used, round.most_cores_used);
  for (std::size_t i = 0; i < std::min(measured.launches.size(), round.launches.size()); ++i)
    add_to_mean(measured.launches[i].time_s, round.launches[i].time_s);
  fit_launch_times(measured);
}

/// Samples in one process share its memory layout and its luck, so fresh ones measure again.
void run_later_rounds(const RunPlan& plan, std::vector<Repeatable> cases, Bench& bench,
                      Result& result, const Observer& observer) {
  for (int round = 2;; ++round) {
    std::erase_if(cases, [&](const Repeatable& entry) {
      return rounds_for(plan, *entry.series, result.cases[entry.index]) < round;
    });
    if (cases.empty()) return;
    bench.restart_workers();
    for (const auto& [series, index] : cases) {
      auto& measured = result.cases[index];
      observer.progress(
          1.0 * index / result.cases.size(),
          fmt::format("round {} of {} on {}", round, measured.key.workload, measured.key.device));
      auto task = series->task;
      task.size = measured.key.size;
      task.tuning = measured.tuning;
      add_round(measured,
                bench.measure(*series->job,
                              *std::ranges::find(result.devices, measured.key.device, &Device::id),
                              task));
      observer.changed();
    }
  }
}

/// Roofs take seconds, which a run that can only refuse its sizes should not wait for.
bool has_work_for(const Device& device, const std::vector<PlannedSeries>& all) {
  return std::ranges::any_of(all, [&](PlannedSeries series) {
    const auto& job = *series.job;
    series.task.size = series.sizes.front();
    return (device.type != DeviceType::native || native_variant_for(job, series.task.variant)) &&
           std::ranges::count(job.precisions, series.task.precision) > 0 &&
           !outside_limits(job, series.task.size) && !beyond_memory(job, device, series.task);
  });
}

void build_early(const RunPlan& plan, const std::vector<PlannedSeries>& all,
                 const std::vector<Device>& devices, Bench& bench) {
  std::vector<std::pair<Device, Intent>> intents;
  for (const Device& device : devices) {
    if (!has_work_for(device, all)) continue;
    for (const auto& series : all)
      intents.emplace_back(device, Intent{*series.job, series.task, series.sizes});
    if (!plan.roofs || device.roofs.f32_flops_per_s) continue;
    for (Intent& probe : usual_probes(bench, device, plan.quick))
      intents.emplace_back(device, std::move(probe));
  }
  bench.build_early(intents);
}

}  // namespace

Observer within_stage(const Observer& whole, double from, double to) {
  return {[&whole, from, to](double share_done, const std::string& activity) {
            whole.progress(from + share_done * (to - from), activity);
          },
          whole.changed};
}

void run_plan(const RunPlan& plan, Bench& bench, Result& result, const Observer& observer) {
  const auto all = plan_series(plan);
  const double steps = all.size() + (plan.roofs ? result.devices.size() : 0);
  int steps_done = 0;
  const auto this_step = [&] {
    return within_stage(observer, steps_done / steps, (steps_done + 1) / steps);
  };

  for (auto& device : result.devices) {
    if (!plan.roofs || !plan.reuses_roofs || device.roofs.f32_flops_per_s) continue;
    this_step().progress(0, "roofs of " + device.id);
    if (has_work_for(device, all)) plan.kept_roofs.adopt(bench, device, plan.quick);
  }
  this_step().progress(0, "compiling kernels");
  build_early(plan, all, result.devices, bench);
  for (auto& device : result.devices) {
    if (!plan.roofs) break;
    this_step().progress(0, "roofs of " + device.id);
    if (has_work_for(device, all) && !device.roofs.f32_flops_per_s)
      plan.kept_roofs.renew(device, plan.quick,
                            [&] { device.roofs = measure_roofs(bench, device, plan.quick); });
    ++steps_done;
  }
  std::vector<Repeatable> cases;
  for (const auto& series : all) {
    measure_series(plan, series, bench, result, this_step());
    while (cases.size() < result.cases.size()) {
      const Case& measured = result.cases[cases.size()];
      Device& device = *std::ranges::find(result.devices, measured.key.device, &Device::id);
      // A user's [work] may count bytes that never move, which no probe can match.
      if (plan.roofs && series.job->built_in)
        probe_again_if_passed(bench, device, measured, plan.quick);
      cases.push_back({&series, cases.size()});
    }
    ++steps_done;
  }
  run_later_rounds(plan, cases, bench, result, observer);
}

bool is_worth_speeding_up(const RunPlan& plan, const CaseKey& key) {
  const auto kernel = plan.in_program.find(key.workload);
  return kernel == plan.in_program.end() ||
         (kernel->second.device == key.device && kernel->second.share >= least_share_of_program);
}

Task task_to_repeat(const RunPlan& plan, const Case& measured) {
  const auto& key = measured.key;
  return {.variant = key.variant,
          .size = key.size,
          .precision = key.precision,
          .transfer = key.transfer == Transfer::none ? Transfer::pinned : key.transfer,
          .rule = sampling_rule(plan, false),
          .tuning = measured.tuning,
          .tries_maps = plan.tries_maps,
          .local = plan.local};
}

}  // namespace clcompare
