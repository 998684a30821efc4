#include "clcompare/native/backend.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "clcompare/core/host.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/measure/sampling.hpp"
#include "clcompare/native/user_function.hpp"
#include "native/execution.hpp"
#include "native/team_lead.hpp"
#include "native/threads.hpp"

namespace clcompare::native {
namespace {

constexpr double starting_a_team_s = 1e-6;

/// Past this time threads cost nothing, and trying fewer would cost much. On a busy machine a team
/// can also stall for several time slices, so a job with little work must take far longer.
double long_run_s(const Instance& instance) {
  constexpr double much_work = 2e7;
  return instance.flops > much_work || instance.bytes > much_work ? 1e-3 : 0.1;
}

double rough_time_s(HostExecution& execution, const Heartbeat& heartbeat) {
  bool is_first = true;
  const auto time_run = [&] {
    heartbeat(Step::running);
    execution.restore();
    if (std::exchange(is_first, false)) return std::vector{execution.run_and_count_cores()};
    return std::vector{seconds_taken([&] { execution.kernel(); })};
  };
  constexpr SamplingRule brief{.warm_up_s = 0,
                               .budget_s = 1.5e-3,
                               .ceiling_s = 0.03,
                               .min_samples = 3,
                               .max_samples = 15,
                               .spacing_s = 1e-4};
  return sample(brief, time_run).front().median_s;
}

/// Whether one thread is done before a team could have started, which spares trying teams.
bool is_instant(HostExecution& execution, const Routine& routine, const Instance& instance,
                const Heartbeat& heartbeat) {
  constexpr double little_work = 1e5;
  if (std::max(instance.flops, instance.bytes).value_or(little_work) >= little_work) return false;
  execution.use(routine, 1);
  return rough_time_s(execution, heartbeat) < starting_a_team_s;
}

/// Sets the routine and the thread count that are fastest at this size. Both are validated later.
void use_fastest(HostExecution& execution, const std::vector<Routine>& routines,
                 std::vector<TeamLead>& leads, const Instance& instance,
                 const Heartbeat& heartbeat) {
  if (routines.size() == 1 && (!routines[0].threaded || thread_counts().size() == 1))
    return execution.use(routines[0], 1);
  execution.poison(Poison::second);  // This maps the pages of the outputs.
  const bool needs_no_team = is_instant(execution, routines[0], instance, heartbeat);
  const Routine* best = nullptr;
  int best_threads = 1;
  double best_s = HUGE_VAL;
  const double work = std::max(instance.flops, instance.bytes).value_or(0);
  leads.resize(routines.size());
  for (const auto& routine : routines) {
    TeamLead& lead = leads[&routine - routines.data()];
    std::optional<TeamLead::Run> on_all_cores;
    for (const int threads :
         routine.threaded && !needs_no_team ? thread_counts() : std::vector{1}) {
      execution.use(routine, threads);
      const double time_s = rough_time_s(execution, heartbeat);
      // A library may leave its team idle, and then only noise can put that count ahead.
      if (threads > 1 && time_s < starting_a_team_s) continue;
      // More threads must gain 5% to be worth having.
      if (time_s < best_s * (threads < best_threads ? 1.05 : threads > best_threads ? 0.95 : 1)) {
        best = &routine;
        best_threads = threads;
        best_s = time_s;
      }
      if (threads > core_count()) continue;
      const TeamLead::Run run{threads, time_s};
      const bool is_settled =
          on_all_cores ? lead.note(work, *on_all_cores, run) : lead.holds(work, time_s);
      if (is_settled || time_s > long_run_s(instance)) break;
      if (!on_all_cores) on_all_cores = run;
    }
  }
  execution.use(*best, best_threads);
}

std::vector<Routine> bind_baselines(const Instance& instance, const Arrays& arrays) {
  std::vector<Routine> routines;
  for (const auto& baseline : find_workload(instance.workload)->baselines) {
    if (baseline.variant != instance.variant) continue;
    const bool is_library = baseline.library != nullptr;
    routines.push_back({.run = baseline.bind(instance, arrays),
                        .threaded = baseline.threaded,
                        .built_with = is_library ? baseline.library() : "",
                        .has_own_threads = baseline.has_own_threads});
  }
  return routines;
}

class HostBackend : public Backend {
 public:
  explicit HostBackend(std::filesystem::path scratch_folder)
      : scratch_folder_(std::move(scratch_folder)) {}

  const Device& device() const override { return device_; }
  double context_s() const override { return 0; }
  HostBlock allocate(std::size_t size_bytes, Transfer /*transfer*/) override {
    move_to_own_cpu();  // The team fills the block next.
    return allocate_guarded(size_bytes);
  }

  std::unique_ptr<Execution> prepare(const Instance& instance, const HostData& data,
                                     const Setup& setup) override {
    auto execution = std::make_unique<HostExecution>(instance, data);
    setup.heartbeat(Step::building);
    move_to_own_cpu();
    const auto routines = instance.native
                              ? std::vector{bind_user_function(instance, execution->arrays())}
                              : bind_baselines(instance, execution->arrays());
    if (setup.guarded) {
      execution->use(routines.front(), routines.front().threaded ? thread_counts().front() : 1);
    } else {
      auto& leads =
          leads_[join({instance.workload, instance.variant, name_of(instance.precision)})];
      if (instance.native) leads.clear();  // A user's [work] may not tell how much it does.
      use_fastest(*execution, routines, leads, instance, setup.heartbeat);
    }
    return execution;
  }

 private:
  struct Built {
    UserFunction function;
    double build_s = 0;
  };

  Routine bind_user_function(const Instance& instance, const Arrays& arrays) {
    const auto& native = *instance.native;
    const auto key = join({native.where, native.source, native.hash, native.function,
                           native.options, name_of(instance.precision)},
                          "\n");
    if (!built_.contains(key)) {
      const auto folder = scratch_folder_ / fingerprint(key);
      std::filesystem::create_directories(folder);
      const Stopwatch watch;
      auto function = build_user_function(instance, folder);
      built_[key] = {std::move(function), watch.elapsed_s()};
    }
    const auto& built = built_[key];
    const UserFunction& function = built.function;
    // A function with threads gets the same choice of their number as a built-in baseline.
    const auto run = [call = function.bind(instance, arrays), set_threads = function.set_threads,
                      current = 0](int threads) mutable {
      if (threads != current && set_threads) set_threads(threads);
      current = threads;
      call();
    };
    return {.run = run,
            .threaded = function.set_threads != nullptr,
            .built_with = function.command,
            .source_hash = function.source_hash,
            .build_s = built.build_s,
            .has_own_threads = !function.shares_our_team,
            .is_pinned = function.shares_our_team};
  }

  Device device_ = host_device();
  std::filesystem::path scratch_folder_;
  std::map<std::string, Built> built_;
  std::map<std::string, std::vector<TeamLead>> leads_;  ///< for each routine of a workload
};

}  // namespace

Device host_device() {
  return {.id = native_id,
          .name = cpu_name(),
          .platform = "native",
          .driver = "C++ " __VERSION__,
          .type = DeviceType::native,
          .compute_units = usable_cpus(),
          .memory_bytes = usable_memory_bytes(),
          .max_allocation_bytes = usable_memory_bytes(),
          .has_fp64 = true,
          .shares_host_memory = true};
}

const Workload* find_workload(const std::string& name) {
  static const auto workloads = all_workloads();
  const auto found = std::ranges::find(workloads, name, &Workload::name);
  return found == workloads.end() ? nullptr : &*found;
}

std::unique_ptr<Backend> open_host(const std::filesystem::path& scratch_folder) {
  return std::make_unique<HostBackend>(scratch_folder);
}

}  // namespace clcompare::native
