#include "plan/inspect/inspector.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/core/shown_path.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/measure/failure.hpp"
#include "plan/bench/requests.hpp"
#include "plan/inspect/dispatch_sample.hpp"
#include "plan/inspect/small_sizes.hpp"

namespace clcompare {
namespace {

/// For all the earlier launches that a real device runs.
constexpr double data_budget_s = 8;

/// A sample smaller than this would not get through one work-group.
constexpr std::int64_t least_budget = 200'000;

/// The run at a small size gets this share of what all kernels get.
constexpr std::int64_t small_run_divisor = 8;

/// No GPU has larger groups, and the simulator holds a whole group in memory.
constexpr double most_group_items = 8192;

std::string why_not_simulated(const CaseFailure& failure) {
  if (failure.status == Status::timed_out) return "it did not end in time; raise --timeout";
  return failure.status == Status::crashed ? "it crashed on this code" : failure.what();
}

void require_runnable_groups(const Dispatch& dispatch) {
  double items = 1;
  for (std::size_t axis = 0; axis < dispatch.local.size(); ++axis) {
    items *= static_cast<double>(dispatch.local[axis]);
    if (dispatch.global[axis] % dispatch.local[axis] == 0 && items <= most_group_items) continue;
    throw CaseFailure(Status::unsupported,
                      fmt::format("it cannot run a range of {} in work-groups of {}",
                                  format_range(dispatch.global), format_range(dispatch.local)));
  }
}

void name_origins(const Job& job, Inspection& inspection) {
  const auto rename = [&](auto& entry) {
    const auto origin = job.origins.find(entry.file);
    if (origin == job.origins.end()) return;
    const auto here = std::filesystem::current_path();
    entry.file = shown_path((here / origin->second).lexically_normal(), here);
  };
  std::ranges::for_each(inspection.lines, rename);
  std::ranges::for_each(inspection.source, rename);
  std::ranges::for_each(inspection.faults, rename);
}

class KernelInspector {
 public:
  KernelInspector(const Job& job, const Task& task, const InspectionSetup& setup, Workers& workers)
      : job_(job),
        setup_(setup),
        workers_(workers),
        request_(trial_request(job, {.type = DeviceType::gpu}, task, setup.candidate)),
        instance_(instantiate(job, request_.choice)) {
    if (!ends_on_data(instance_)) return;
    const auto passes = setup.passes ? setup.passes : count_passes();
    lacks_passes_ = !passes;
    request_.choice.passes = passes.value_or(1);
    instance_ = instantiate(job, request_.choice);
  }

  const Instance& instance() const { return instance_; }

  Inspection inspect(const std::string& kernel, std::int64_t budget) {
    Inspection whole{.kernel = kernel};
    try {
      const auto samples = plan_samples(kernel, whole.sample);
      const auto counted = std::ranges::count(samples, true, &Planned::is_counted);
      for (const Planned& planned : samples) {
        const Inspection launch = simulate(planned, std::max(least_budget, budget / counted));
        if (planned.is_counted) merge(whole, launch, planned.dispatch.weight);
        merge_faults(whole, launch);
      }
    } catch (const CaseFailure& failure) {
      if (failure.status == Status::skipped) throw NoSimulatorError(failure.what());
      whole = {.kernel = kernel, .problem = why_not_simulated(failure)};
    }
    whole.sample.lacks_data |= lacks_passes_;
    whole.key = setup_.key;
    whole.working_set_bytes += data_bytes(instance_);
    return whole;
  }

  /// A sample misses what two distant groups do to each other. A whole run does not.
  void search_at_small_size(std::vector<Inspection>& inspections, std::int64_t budget) {
    const auto sizes = small_sizes(job_, request_.choice);
    std::vector<Inspection> launches;
    try {
      if (!sizes.empty()) launches = workers_.simulate_small({request_, sizes, budget});
    } catch (const CaseFailure&) {
      return;  // The inspections then claim no such run.
    }
    for (Inspection& launch : launches) {
      const auto whole = std::ranges::find(inspections, launch.kernel, &Inspection::kernel);
      if (whole == inspections.end() || !whole->search) continue;
      whole->search->small_size = launch.key.size;
      ++whole->search->small_launches;
      whole->search->of_small_launches = launch.sample.of_launches;
      for (KernelFault& fault : launch.faults) fault.size = launch.key.size;
      launch.search.reset();
      merge_faults(*whole, launch);
    }
  }

 private:
  struct Planned {
    SampledDispatch dispatch;
    std::vector<std::size_t> needs;  ///< the buffers that must hold what earlier launches wrote
    bool is_counted = true;          ///< else it is only searched for faults
  };

  /// Only a real run tells when a loop with `until` ends.
  std::optional<std::int64_t> count_passes() {
    const auto device = setup_.data_device();
    Request once = request_;
    once.rule = {.max_samples = 0};
    return device ? workers_.run(device->id, once).passes : std::nullopt;
  }

  /// Also counts the launches and groups that the sample stands for.
  std::vector<Planned> plan_samples(const std::string& kernel, Sample& sample) {
    std::vector<Planned> planned;
    std::optional<std::vector<std::size_t>> steering;
    double groups = 0;
    for (std::size_t launch = 0; launch < instance_.launches.size(); ++launch) {
      const auto all = dispatches_of(instance_, launch);
      if (instance_.launches[launch].kernel != kernel || all.empty()) continue;
      for (const std::size_t index : all) groups += count_groups(instance_.dispatches[index]);
      sample.of_launches += std::ssize(all);
      if (!steering && all.back() > 0)
        steering = workers_.steering_arguments({request_, all.front()});
      const auto needs_of = [&](std::size_t index) {
        return written_before(instance_, index, steering.value_or(std::vector<std::size_t>()));
      };
      const auto sampled = sample_dispatches(instance_, all, !needs_of(all.back()).empty());
      for (const auto& dispatch : sampled) planned.push_back({dispatch, needs_of(dispatch.index)});
      if (!setup_.wants_faults) continue;
      for (const std::size_t index : unsampled_ends(instance_, all, sampled))
        planned.push_back({{index}, needs_of(index), false});
    }
    sample.of_groups = std::llround(std::min(groups, 1e18));
    return planned;
  }

  static double count_groups(const Dispatch& dispatch) {
    require_runnable_groups(dispatch);
    const auto local = group_of(dispatch);
    double groups = 1;
    for (std::size_t axis = 0; axis < local.size(); ++axis)
      groups *= static_cast<double>(dispatch.global[axis]) / static_cast<double>(local[axis]);
    if (groups > 1e18) throw CaseFailure(Status::unsupported, "its range has too many work-groups");
    return groups;
  }

  Inspection simulate(const Planned& planned, std::int64_t budget) {
    const std::size_t index = planned.dispatch.index;
    SimulationRequest simulation{{request_, index, planned.needs}, setup_.lanes, budget};
    simulation.wants_counts = planned.is_counted;
    simulation.wants_faults = setup_.wants_faults;
    simulation.expects_fault = setup_.expects_fault;
    const TemporaryFolder folder;
    simulation.state.request.save_folder = folder.path();
    if (!planned.needs.empty() && !(planned.is_counted && fetch_data(simulation.state))) {
      simulation.state.buffers.clear();
      simulation.lacks_data = true;
    }
    Inspection inspection = workers_.simulate(simulation);
    inspection.sample.lacks_data = simulation.lacks_data;
    if (!simulation.state.buffers.empty()) inspection.sample.data_from = data_from_;
    return inspection;
  }

  bool fetch_data(const StateRequest& state) {
    if (data_s_ >= data_budget_s) return false;
    const Stopwatch watch;
    const auto device = setup_.data_device();
    if (device) data_from_ = device->name;
    const bool is_saved = device && workers_.save_state(device->id, state, data_budget_s - data_s_);
    data_s_ = is_saved ? data_s_ + watch.elapsed_s() : data_budget_s;
    return is_saved;
  }

  const Job& job_;
  const InspectionSetup& setup_;
  Workers& workers_;
  Request request_;
  Instance instance_;
  bool lacks_passes_ = false;
  double data_s_ = 0;
  std::string data_from_;
};

}  // namespace

std::vector<std::string> kernels_of(const Instance& instance) {
  std::vector<std::string> names;
  for (const Dispatch& dispatch : instance.dispatches) {
    const std::string& name = instance.launches[dispatch.launch].kernel;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::vector<Inspection> inspect_kernels(const Job& job, const Task& task,
                                        const InspectionSetup& setup, Workers& workers) {
  KernelInspector inspector(job, task, setup, workers);
  std::vector<Inspection> inspections;
  std::int64_t all_budgets = 0;
  for (const std::string& kernel : kernels_of(inspector.instance())) {
    const std::int64_t budget = setup.budget_for(kernel);
    if (budget == 0) continue;
    all_budgets += budget;
    if (setup.announce) setup.announce(kernel);
    inspections.push_back(inspector.inspect(kernel, budget));
    inspections.back().has_n = job.size.has_n;
    inspections.back().guesses = job.guesses;
  }
  const auto is_unsettled = [](const Inspection& one) {
    return one.search && one.faults.empty() && !is_searched_whole(one);
  };
  if (std::ranges::any_of(inspections, is_unsettled))
    inspector.search_at_small_size(inspections, all_budgets / small_run_divisor);
  for (Inspection& inspection : inspections) name_origins(job, inspection);
  return inspections;
}

}  // namespace clcompare
