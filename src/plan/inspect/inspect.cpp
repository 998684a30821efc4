#include "clcompare/plan/inspect.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/plan/roofs.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/kernel_changes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"
#include "plan/inspect/inspector.hpp"
#include "plan/inspect/side_by_side.hpp"
#include "plan/run/series.hpp"

namespace clcompare {
namespace {

// The instructions to simulate for all the kernels of a task. The simulator runs a few million a
// second.
constexpr std::int64_t inspect_instructions = 20'000'000;
constexpr std::int64_t explain_instructions = 8'000'000;
constexpr std::int64_t quick_instructions = 3'000'000;

/// A kernel with less of its job's time does not repay a probe for each of its functions.
constexpr double least_probed_share = 0.05;

bool is_selected(const RunPlan& plan, const std::string& kernel) {
  return plan.kernels.empty() || std::ranges::count(plan.kernels, lower_case(kernel)) > 0;
}

std::size_t candidate_for_gpu(const Job& job, const Task& task) {
  const auto& candidates = variant_of(job, task).candidates;
  auto chosen = std::ranges::find(candidates, DeviceType::gpu, &Candidate::suits);
  if (chosen == candidates.end())
    chosen = std::ranges::find(candidates, std::optional<DeviceType>(), &Candidate::suits);
  return chosen == candidates.end() ? 0 : chosen - candidates.begin();
}

/// Code that nothing has checked yet runs only on a CPU, where a stray write harms no one else.
std::optional<Device> cpu_for_data(const Job& job, const Task& task, Workers& workers) {
  for (const FoundDevice& found : workers.discover().devices) {
    if (found.device.type == DeviceType::cpu && !beyond_memory(job, found.device, task))
      return found.device;
  }
  return std::nullopt;
}

InspectionSetup setup_without_gpu(const RunPlan& plan, const Job& job, const Task& task,
                                  Workers& workers) {
  Choice choice = choice_for(task);
  choice.candidate = candidate_for_gpu(job, task);
  auto kernels = kernels_of(instantiate(job, choice));
  std::erase_if(kernels, [&](const std::string& kernel) { return !is_selected(plan, kernel); });
  const std::int64_t budget = (plan.quick ? quick_instructions : inspect_instructions) /
                              std::max<std::int64_t>(1, std::ssize(kernels));
  return {.candidate = choice.candidate,
          .budget_for =
              [kernels, budget](const std::string& kernel) {
                return budget * std::ranges::count(kernels, kernel);
              },
          .data_device =
              [&, device = std::optional<std::optional<Device>>()]() mutable {
                if (!device) device.emplace(cpu_for_data(job, task, workers));
                return *device;
              }};
}

/// Costly kernels get most of the budget. The others need a sample too, for the job's work.
std::int64_t budget_by_time(const RunPlan& plan, const Case& measured, const std::string& kernel) {
  if (!is_selected(plan, kernel)) return 0;
  // The fault behind a wrong run may be in any kernel, however quick.
  if (may_have_fault(measured))
    return (plan.quick ? quick_instructions : inspect_instructions) /
           std::max<std::int64_t>(1, std::ssize(measured.launches));
  const double share =
      share_of_time(measured, kernel).value_or(1.0 / std::max<double>(1, measured.launches.size()));
  return 1 + static_cast<std::int64_t>(share *
                                       (plan.quick ? quick_instructions : explain_instructions));
}

/// Those that are explained, and the smallest of each series that went wrong.
std::vector<CaseKey> cases_to_inspect(const Result& result) {
  const ResultIndex index(result);
  std::vector<CaseKey> keys;
  for (const Series& series : all_series(index)) {
    if (series.device->type == DeviceType::native) continue;
    for (const Case* measured : cases_to_explain(index, series)) keys.push_back(measured->key);
    const auto failed =
        std::ranges::find_if(series.cases, [](const Case* one) { return may_have_fault(*one); });
    if (failed != series.cases.end()) keys.push_back((*failed)->key);
  }
  return keys;
}

InspectionSetup setup_for_case(const RunPlan& plan, const Job& job, const Device& device,
                               const Case& measured) {
  const LaunchShape* launch = widest_launch(measured);
  const bool has_warps = launch != nullptr && !runs_on_host(device) && launch->simd_width >= 4;
  return {
      .key = measured.key,
      .candidate = candidate_with(job, task_to_repeat(plan, measured), measured.tuning).value_or(0),
      .lanes = has_warps ? static_cast<int>(std::min<std::int64_t>(launch->simd_width, 64)) : 32,
      .passes = measured.passes,
      .expects_fault = may_have_fault(measured),
      .budget_for =
          [&](const std::string& kernel) { return budget_by_time(plan, measured, kernel); },
      .data_device =
          [&] {
            return is_timed(measured) || runs_on_host(device) ? std::optional(device)
                                                              : std::nullopt;
          }};
}

/// Devices that run the same code in the same way share one simulation. A job of one launch needs
/// no data from a device, so those are simulated side by side.
std::map<CaseKey, std::vector<Inspection>> simulate_cases(const RunPlan& plan,
                                                          const std::vector<CaseKey>& keys,
                                                          Workers& workers, const Result& result,
                                                          const Observer& observer) {
  std::map<std::tuple<CaseKey, std::size_t, int>, std::vector<Inspection>> shared;
  std::map<CaseKey, const std::vector<Inspection>*> places;
  std::vector<std::function<void(Workers&)>> apart;
  std::vector<std::string> names;
  for (const CaseKey& key : keys) {
    const Job& job = *std::ranges::find(plan.jobs, key.workload, &Job::name);
    const Device& device = *std::ranges::find(result.devices, key.device, &Device::id);
    const Case& measured = *std::ranges::find(result.cases, key, &Case::key);
    InspectionSetup setup = setup_for_case(plan, job, device, measured);
    const auto [entry, is_new] = shared.try_emplace(
        {{key.workload, key.variant, "", key.size, key.precision}, setup.candidate, setup.lanes});
    std::vector<Inspection>* place = &entry->second;
    places[key] = place;
    if (!is_new) continue;
    const Task task = task_to_repeat(plan, measured);
    Choice choice = choice_for(task);
    choice.candidate = setup.candidate;
    const Instance instance = instantiate(job, choice);
    if (instance.dispatches.size() == 1 && !ends_on_data(instance)) {
      names.push_back(kernels_of(instance).front());
      apart.emplace_back([&job, task, setup, place](Workers& own) {
        *place = inspect_kernels(job, task, setup, own);
      });
      continue;
    }
    setup.announce = [&](const std::string& kernel) {
      observer.progress(1.0 * (&key - keys.data()) / keys.size(), "simulating " + kernel);
    };
    *place = inspect_kernels(job, task, setup, workers);
  }
  if (!apart.empty())
    observer.progress(1 - 1.0 * apart.size() / keys.size(), "simulating " + join(names));
  simulate_side_by_side(apart, workers.timeout_s());
  std::map<CaseKey, std::vector<Inspection>> simulated;
  for (const auto& [key, place] : places) simulated[key] = *place;
  return simulated;
}

/// Native code does the same work, so its case gets the counts too.
void add_counted_work(const CaseKey& key, const std::vector<Inspection>& inspections,
                      Result& result) {
  const auto work = counted_work(inspections);
  for (Case& measured : result.cases) {
    CaseKey twin = key;
    twin.device = native_id;
    twin.transfer = Transfer::none;
    if (!work || measured.work_from || (measured.key != key && measured.key != twin)) continue;
    measured.flops = work->flops;
    measured.bytes = work->bytes;
    measured.work_from = WorkSource::counted;
  }
}

}  // namespace

void check_kernel_names(const RunPlan& plan) {
  if (plan.kernels.empty()) return;
  std::set<std::string> known;
  for (PlannedSeries& series : plan_series(plan)) {
    series.task.size = series.sizes.back();
    for (const Candidate& candidate : variant_of(*series.job, series.task).candidates) {
      series.task.tuning = candidate.tuning;
      const Instance instance = instance_for(*series.job, series.task).value_or(Instance());
      for (const Launch& launch : instance.launches) known.insert(launch.kernel);
    }
  }
  for (const std::string& name : plan.kernels) {
    if (std::ranges::count(known, name, lower_case) > 0) continue;
    throw InputError(fmt::format("--kernel: no launch has a kernel \"{}\"{}", name,
                                 suggestion(name, {known.begin(), known.end()})));
  }
}

void inspect_plan(const RunPlan& plan, Workers& workers, Result& result, const Observer& observer) {
  const auto all = plan_series(plan);
  for (const PlannedSeries& series : all) {
    const Job& job = *series.job;
    Task task = series.task;
    if (std::ranges::count(job.precisions, task.precision) == 0)
      throw InputError(
          fmt::format("{} has no {}; leave out --precision", job.name, name_of(task.precision)));
    for (const std::int64_t size :
         series.is_sweep ? std::vector{plan.sizes ? series.sizes.back() : job.size.default_size}
                         : series.sizes) {
      if (const auto problem = outside_limits(job, task.size = size))
        throw InputError("--size: " + *problem);
      InspectionSetup setup = setup_without_gpu(plan, job, task, workers);
      setup.key = key_for(job, result.devices.front(), task);
      setup.key.transfer = Transfer::none;
      setup.announce = [&](const std::string& kernel) {
        observer.progress(1.0 * (&series - all.data()) / all.size(), "simulating " + kernel);
      };
      std::ranges::move(inspect_kernels(job, task, setup, workers),
                        std::back_inserter(result.inspections));
    }
  }
}

std::vector<Inspection> inspect_task(const Job& job, const Task& task, Workers& workers) {
  InspectionSetup setup = setup_without_gpu({}, job, task, workers);
  setup.wants_faults = false;
  return inspect_kernels(job, task, setup, workers);
}

std::vector<Inspection> inspect_cases(const RunPlan& plan, Workers& workers, Bench& bench,
                                      Result& result, const Observer& observer) {
  const auto keys = cases_to_inspect(result);
  std::map<CaseKey, std::vector<Inspection>> simulated;
  try {
    simulated = simulate_cases(plan, keys, workers, result, observer);
  } catch (const NoSimulatorError& error) {
    result.warnings.push_back(fmt::format("No slow line can be named, since {}.", error.what()));
    return {};
  }
  std::vector<Inspection> texts;
  for (const CaseKey& key : keys) {
    Device& device = *std::ranges::find(result.devices, key.device, &Device::id);
    const Case& measured = *std::ranges::find(result.cases, key, &Case::key);
    if (plan.kernels.empty()) add_counted_work(key, simulated.at(key), result);
    RoofRequest needed{.quick = true};
    for (Inspection inspection : simulated.at(key)) {
      inspection.key = key;
      texts.push_back(inspection);
      inspection.source.clear();
      std::ranges::copy(roofs_that_matter(device, inspection), std::back_inserter(needed.roofs));
      if (share_of_time(measured, inspection.kernel).value_or(1) >= least_probed_share)
        std::ranges::copy(functions_that_matter(device, inspection),
                          std::back_inserter(needed.functions));
      result.inspections.push_back(std::move(inspection));
    }
    observer.progress(1, "roofs of " + device.id);
    if (plan.roofs && is_timed(measured)) plan.kept_roofs.add(bench, device, needed);
    observer.changed();
  }
  return texts;
}

void add_named_lines(const std::vector<Inspection>& texts, Result& result) {
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const auto is_named = [&](const SourceLine& line) {
      const auto is_in_file = [&](const auto& naming) {
        return naming.key == texts[i].key && naming.kernel == texts[i].kernel &&
               naming.file == line.file;
      };
      return std::ranges::any_of(result.findings,
                                 [&](const Finding& finding) {
                                   return is_in_file(finding) &&
                                          std::ranges::count(finding.lines, line.line) > 0;
                                 }) ||
             std::ranges::any_of(result.costliest_lines, [&](const CostlyLine& costly) {
               return is_in_file(costly) && costly.line == line.line;
             });
    };
    std::ranges::copy_if(texts[i].source, std::back_inserter(result.inspections[i].source),
                         is_named);
  }
}

}  // namespace clcompare
