#include "plan/run/series.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "clcompare/job/slices.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"

namespace clcompare {
namespace {

constexpr int sweep_rungs = 9;
constexpr int quick_rungs = 4;
constexpr int range_rungs = 16;

std::optional<std::string> find_variant(const Job& job, const std::string& wanted) {
  for (const auto& variant : job.variants) {
    if (lower_case(variant.name) == lower_case(wanted)) return variant.name;
  }
  if (lower_case(wanted) == "tuned") return job.default_variant;  // It serves for any job.
  return std::nullopt;
}

/// Whether a job can run at one size only, whatever --size says.
bool keeps_own_size(const Job& job) {
  if (!job.size.has_n) return true;
  return job.size.is_tied_to_data && can_run_at(job, {.variant = job.variants.front().name,
                                                      .size = job.size.default_size,
                                                      .precision = job.precisions.front()});
}

/// A size that only some of the jobs allow is skipped for the others.
void check_sizes(const RunPlan& plan) {
  if (!plan.sizes || std::ranges::any_of(plan.jobs, keeps_own_size)) return;
  const auto& sizes = plan.sizes->sizes;
  for (const auto size : sizes) {
    const auto allows = [&](const Job& job) {
      return plan.sizes->is_range ? !ladder(job.size, sizes.front(), sizes.back(), 2).empty()
                                  : !outside_limits(job, size);
    };
    if (std::ranges::none_of(plan.jobs, allows))
      throw InputError("--size: " + *outside_limits(plan.jobs.front(), size));
  }
}

void choose_sizes(const RunPlan& plan, PlannedSeries& series) {
  const auto& job = *series.job;
  if (keeps_own_size(job)) {
    series.sizes = {job.size.default_size};
    return;
  }
  auto task = series.task;
  const bool has_precision = std::ranges::count(job.precisions, task.precision) > 0;
  series.is_sweep =
      has_precision && (plan.sizes ? plan.sizes->is_range : job.size.sweep_from.has_value());
  series.is_budgeted = series.is_sweep && !plan.sizes;
  series.sizes = plan.sizes ? plan.sizes->sizes : std::vector{job.size.default_size};
  if (!series.is_sweep) return;

  auto first = series.sizes.front();
  auto last = series.sizes.back();
  if (series.is_budgeted) {
    task.size = last;
    first = *job.size.sweep_from;
    const Device roomy{.memory_bytes = INT64_MAX, .max_allocation_bytes = INT64_MAX};
    if (beyond_memory(job, roomy, task)) last = largest_size_that_fits(job, roomy, task);
  }
  auto sizes = ladder(job.size, first, last,
                      plan.quick   ? quick_rungs
                      : plan.sizes ? range_rungs
                                   : sweep_rungs);
  std::erase_if(sizes, [&](std::int64_t size) {
    task.size = size;
    return size != series.sizes.front() && size != series.sizes.back() && !can_run_at(job, task);
  });
  // A built-in's smallest sizes show only the cost of a launch, so a short first step adds nothing.
  if (series.is_budgeted && job.built_in && !plan.quick && sizes.size() > 3 &&
      1.0 * sizes[1] / sizes[0] < 0.8 * sizes[2] / sizes[1])
    sizes.erase(sizes.begin() + 1);
  if (!sizes.empty()) series.sizes = sizes;
}

Search search_for(const RunPlan& plan) {
  if (!plan.tune) return Search::first;
  return plan.quick && plan.whole_suite ? Search::first_valid : Search::fastest;
}

/// Finds the mistakes that would otherwise end the run half way.
void check_candidates(const Job& job, const Task& task) {
  auto choice = choice_for(task);
  for (; choice.candidate < variant_of(job, task).candidates.size(); ++choice.candidate) {
    const auto instance = instantiate(job, choice);
    if (task.transfer == Transfer::overlapped && instance.split)
      slice_instance(job, choice, instance);
  }
}

}  // namespace

void check_variants(const RunPlan& plan) {
  std::set<std::string> known;
  for (const auto& job : plan.jobs) {
    for (const auto& variant : job.variants) known.insert(variant.name);
  }
  for (const auto& wanted : plan.variants) {
    if (std::ranges::any_of(plan.jobs,
                            [&](const Job& job) { return find_variant(job, wanted).has_value(); }))
      continue;
    throw InputError(fmt::format("--variant: unknown variant \"{}\"{}", wanted,
                                 suggestion(wanted, {known.begin(), known.end()})));
  }
}

std::vector<std::string> variants_of(const Job& job, const RunPlan& plan) {
  std::vector<std::string> names;
  for (const auto& wanted : plan.variants) {
    const auto name = find_variant(job, wanted);
    if (name && std::ranges::count(names, *name) == 0) names.push_back(*name);
  }
  if (names.empty() && (plan.variants.empty() || !plan.whole_suite))
    names.push_back(job.default_variant);
  return names;
}

SamplingRule sampling_rule(const RunPlan& plan, bool in_sweep) {
  // The trace has timed these kernels already. A replay is only what changes are held against.
  if (!plan.in_program.empty())
    return {.warm_up_s = 5e-3,
            .budget_s = plan.quick ? 0.01 : 0.05,
            .patience_s = plan.quick ? 0.06 : 0.2,
            .ceiling_s = 0.5,
            .spacing_s = 5e-4};
  if (plan.quick)
    return {.warm_up_s = 1e-3,
            .tightness = 0.03,
            .budget_s = 0.01,
            .patience_s = 0.06,
            .max_samples = 20};
  if (in_sweep)
    return {.warm_up_s = 1.5e-3,
            .budget_s = 0.01,
            .patience_s = 0.15,
            .max_samples = 20,
            .spacing_s = 2.5e-4};
  return {.warm_up_s = 0.02,
          .tightness = 0.005,
          .budget_s = 0.2,
          .converge_samples = 30,
          .max_samples = 100,
          .spacing_s = 2e-3};
}

std::vector<PlannedSeries> plan_series(const RunPlan& plan) {
  check_variants(plan);
  check_sizes(plan);
  std::vector<PlannedSeries> all;
  for (const auto& job : plan.jobs) {
    for (const auto precision :
         plan.precisions.empty() ? std::vector{job.precisions.front()} : plan.precisions) {
      for (const auto& variant : variants_of(job, plan)) {
        for (const auto transfer : plan.transfers) {
          auto& series = all.emplace_back();
          series.job = &job;
          series.task = {.variant = variant,
                         .precision = precision,
                         .transfer = transfer,
                         .search = search_for(plan),
                         .tries_maps = plan.tries_maps,
                         .local = plan.local};
          choose_sizes(plan, series);
          series.task.rule = sampling_rule(plan, series.is_sweep);
        }
      }
    }
  }
  return all;
}

std::vector<std::string> notes_on_sizes(const RunPlan& plan) {
  std::vector<std::string> notes;
  for (const auto& job : plan.jobs) {
    const auto own_size = job.size.default_size;
    if (!plan.sizes || plan.sizes->sizes == std::vector{own_size} || !keeps_own_size(job)) continue;
    notes.push_back(
        job.size.has_n
            ? fmt::format(
                  "--size does not apply to {}: its data files tie it to n = {}, so it runs "
                  "at that size",
                  job.name, format_size(own_size))
            : fmt::format(
                  "--size does not apply to {}: it has no [size], so it runs as it is written",
                  job.name));
  }
  return notes;
}

void check_plan(const RunPlan& plan) {
  std::set<std::string> names;
  for (const auto& job : plan.jobs) {
    if (names.insert(job.name).second) continue;
    throw InputError(fmt::format("two jobs are named \"{}\": give one another `name`", job.name));
  }
  for (auto series : plan_series(plan)) {
    const auto& job = *series.job;
    if (std::ranges::count(job.precisions, series.task.precision) == 0) continue;
    for (const auto size : series.sizes) {
      series.task.size = size;
      if (!outside_limits(job, size)) instantiate(job, choice_for(series.task));
    }
    // A candidate need not suit the sizes below the one that the job was written for.
    auto at_default = series.task;
    at_default.size = std::max(at_default.size, job.size.default_size);
    if (!job.built_in && can_run_at(job, at_default)) series.task = at_default;
    if (!job.built_in && !outside_limits(job, series.task.size)) check_candidates(job, series.task);
  }
}

}  // namespace clcompare
