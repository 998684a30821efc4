#include "worker/simulation.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "clcompare/core/host.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/job/code.hpp"
#include "clcompare/job/program.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "clcompare/simulate/simulator.hpp"
#include "worker/case_runner.hpp"
#include "worker/sparse_buffers.hpp"

namespace clcompare {
namespace {

/// The archive carries an Oclgrind of its own.
std::filesystem::path oclgrind_library() {
  const std::filesystem::path built_with = CLCOMPARE_OCLGRIND;
  const auto carried = own_library("simulator" / built_with.filename());
  return std::filesystem::exists(carried) ? carried : built_with;
}

const Simulator& load_simulator() {
  const auto plugin_path = own_library("clcompare-simulate.so");
  if (!std::filesystem::exists(plugin_path)) {
    throw CaseFailure(Status::skipped,
                      "this clcompare was made without the simulator Oclgrind: use clcompare's "
                      "full archive, which holds it, or build Oclgrind's own release and then "
                      "clcompare (see docs/install.md)");
  }
  if (open_library(oclgrind_library(), Linking::shared) == nullptr) {
    throw CaseFailure(Status::skipped,
                      "the simulator Oclgrind cannot be loaded (" +
                          opencl::without_folders(library_error()) +
                          "): install the Oclgrind that clcompare was built with (on Debian 12 and "
                          "Ubuntu 24.04, the package oclgrind), or use clcompare's full archive");
  }
  void* plugin = open_library(plugin_path);
  if (plugin == nullptr) {
    throw CaseFailure(Status::skipped,
                      "the plugin does not fit the installed Oclgrind, so build clcompare again: " +
                          opencl::without_folders(library_error()));
  }
  limit_heap(gibi);
  return *static_cast<const Simulator*>(find_symbol(plugin, simulator_symbol));
}

template <typename Action>
auto with_simulator(const StateRequest& state, Action action) {
  const Instance instance = instantiate(load_job_of(state.request), state.request.choice);
  const Dispatch& dispatch = instance.dispatches.at(state.dispatch);
  const Simulator& simulator = load_simulator();
  enter_folder_of(program_of(instance, dispatch));
  try {
    return action(simulator, instance, dispatch);
  } catch (const std::bad_alloc&) {
    throw CaseFailure(Status::unsupported, "one work-group needs more than its limit of 1 GiB");
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw CaseFailure(Status::unsupported, error.what());
  }
}

/// Replaces the first lines of functions with the text from there to the last line that ran.
void add_source_text(const Program& program, Inspection& inspection) {
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> ranges;
  const auto include = [&](const auto& line) {
    auto& [first, last] = ranges.try_emplace(line.file, line.line, line.line).first->second;
    first = std::min(first, line.line);
    last = std::max(last, line.line);
  };
  std::ranges::for_each(inspection.source, include);
  std::ranges::for_each(inspection.lines, include);
  for (const KernelFault& fault : inspection.faults) {
    for (const std::int64_t line : fault.lines) include(SourceLine{fault.file, line});
  }
  inspection.source.clear();
  for (const auto& [file, range] : ranges) {
    for (const auto& [number, line] : numbered_lines(program, file)) {
      if (number >= range.first && number <= range.second)
        inspection.source.push_back({file, number, line});
    }
  }
}

/// People post their results.
void drop_folders(Inspection& inspection) {
  const auto shorten = [](auto& entry) {
    const std::filesystem::path path = entry.file;
    if (path.is_absolute() || entry.file.starts_with("..")) entry.file = path.filename();
  };
  std::ranges::for_each(inspection.lines, shorten);
  std::ranges::for_each(inspection.source, shorten);
  std::ranges::for_each(inspection.faults, shorten);
}

/// Each simulation compiles anew, so among many kernels the others are marked as inline. The
/// compiler then makes code only for those that are called.
std::string source_for_one_kernel(const Program& program, const std::string& kernel) {
  constexpr std::size_t few_kernels = 16;
  std::string source = full_source(program);
  const auto tokens = tokens_of(source);
  std::vector<std::size_t> others;
  bool is_found = false;  // Else a macro makes its name, and it may be any of them.
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    if ((tokens[i] != "kernel" && tokens[i] != "__kernel") || tokens[i + 1] != "void" ||
        tokens[i + 3] != "(")
      continue;
    const std::size_t at = tokens[i].data() - source.data();
    if (source[source.find_last_of("#\n", at)] == '#') continue;
    is_found |= tokens[i + 2] == kernel;
    if (tokens[i + 2] != kernel) others.push_back(at);
  }
  const bool has_extern = program.options.find("-cl-std=CL1.1") == std::string::npos &&
                          program.options.find("-cl-std=CL1.0") == std::string::npos;
  if (!is_found || others.size() <= few_kernels || !has_extern) return source;
  std::string marked;
  std::size_t done = 0;
  for (const std::size_t at : others) {
    marked.append(source, done, at - done).append("extern __inline__ __attribute__((gnu_inline)) ");
    done = at;
  }
  return marked.append(source, done);
}

Simulation simulation_of(const Instance& instance, const Dispatch& dispatch, SparseBuffers& buffers,
                         SimulationGoal goal, std::int64_t budget) {
  return {.instance = instance,
          .dispatch = dispatch,
          .source = full_source(program_of(instance, dispatch)),
          .local = group_of(dispatch),
          .budget = budget,
          .memory = buffers.memory(),
          .supply = std::bind_front(&SparseBuffers::supply, &buffers),
          .goal = goal};
}

/// The first dispatches of a job, up to where the host would take part in its loop.
std::span<const Dispatch> first_dispatches(const Instance& instance) {
  constexpr std::size_t most = 32;
  const bool has_loop = instance.loop && instance.loop->bounds.size() > 1;
  const std::size_t count = has_loop ? instance.loop->bounds[1] : instance.dispatches.size();
  return std::span(instance.dispatches).first(std::min(most, count));
}

/// Runs them one after another on the same buffers, and takes what that costs from `budget`. Gives
/// nothing if they do not fit it. It ends before a launch that cannot be run at this size.
std::optional<std::vector<Inspection>> search_whole(const Simulator& simulator,
                                                    const Instance& instance,
                                                    std::int64_t& budget) {
  SparseBuffers buffers(instance.buffers);
  std::vector<Inspection> launches;
  const auto dispatches = first_dispatches(instance);
  for (const Dispatch& dispatch : dispatches) {
    enter_folder_of(program_of(instance, dispatch));
    const auto passes_left =
        std::ranges::count(dispatches.subspan(launches.size()), dispatch.launch, &Dispatch::launch);
    try {
      launches.push_back(simulator.simulate(simulation_of(
          instance, dispatch, buffers, SimulationGoal::faults_in_whole, budget / passes_left)));
    } catch (const std::runtime_error&) {
      break;
    }
    Inspection& launch = launches.back();
    budget -= launch.sample.instructions;
    if (launch.search->groups < launch.sample.of_groups) return std::nullopt;
    launch.kernel = instance.launches[dispatch.launch].kernel;
    launch.key.size = instance.n;
    launch.sample.of_launches = std::ranges::count_if(
        instance.dispatches,
        [&](const Dispatch& one) { return instance.launches[one.launch].kernel == launch.kernel; });
    if (launch.faults.empty()) launch.source.clear();
    add_source_text(program_of(instance, dispatch), launch);
    drop_folders(launch);
  }
  return launches;
}

}  // namespace

std::vector<std::size_t> find_steering_arguments(const StateRequest& state) {
  return with_simulator(
      state, [&](const Simulator& simulator, const Instance& instance, const Dispatch& dispatch) {
        return simulator.steering_arguments(full_source(program_of(instance, dispatch)),
                                            program_of(instance, dispatch).options,
                                            instance.launches[dispatch.launch].kernel);
      });
}

Inspection run_simulation(const SimulationRequest& request) {
  const StateRequest& state = request.state;
  return with_simulator(state, [&](const Simulator& simulator, const Instance& instance,
                                   const Dispatch& dispatch) {
    std::vector<Buffer> buffers = instance.buffers;
    for (const std::size_t index : state.buffers) {
      buffers[index].fill = {.kind = FillKind::file,
                             .file = *state.request.save_folder / (buffers[index].name + ".npy")};
    }
    const std::string source = source_for_one_kernel(program_of(instance, dispatch),
                                                     instance.launches[dispatch.launch].kernel);
    const auto simulate = [&](SimulationGoal goal, std::int64_t budget) {
      SparseBuffers sparse(buffers);
      Simulation simulation = simulation_of(instance, dispatch, sparse, goal, budget);
      simulation.source = source;
      simulation.lanes = request.lanes;
      simulation.lacks_data = request.lacks_data;
      return simulator.simulate(simulation);
    };
    Inspection inspection;
    if (request.wants_counts) inspection = simulate(SimulationGoal::counts, request.budget);
    if (request.wants_faults) {
      // Work-items that never end need not use up a second budget.
      Inspection searched =
          simulate(request.expects_fault ? SimulationGoal::expected_fault : SimulationGoal::faults,
                   request.budget / (inspection.sample.is_cut_short ? 4 : 1));
      inspection.faults = std::move(searched.faults);
      inspection.search = searched.search;
      std::ranges::move(searched.source, std::back_inserter(inspection.source));
    }
    add_source_text(program_of(instance, dispatch), inspection);
    drop_folders(inspection);
    return inspection;
  });
}

std::vector<Inspection> run_at_small_size(const SmallRunRequest& request) {
  constexpr double least_item_instructions = 40;
  const Job job = load_job_of(request.request);
  const Simulator& simulator = load_simulator();
  Choice choice = request.request.choice;
  std::int64_t for_all_tries = 3 * request.budget;
  for (const std::int64_t& size : request.sizes) {
    choice.n = size;
    const Instance instance = instantiate(job, choice);
    double items = 0;
    for (const Dispatch& dispatch : first_dispatches(instance))
      items += std::reduce(dispatch.global.begin(), dispatch.global.end(), 1.0, std::multiplies());
    // Before it gives up, it spends more.
    const bool is_last_chance = &request.sizes.back() - &size < 2;
    const std::int64_t budget =
        is_last_chance ? 4 * request.budget : std::min(request.budget, for_all_tries);
    if (least_item_instructions * items > static_cast<double>(budget)) continue;
    std::int64_t left = budget;
    if (auto launches = search_whole(simulator, instance, left)) return *launches;
    for_all_tries -= budget - left;
  }
  return {};
}

std::vector<KernelReading> read_kernels(const Program& program) {
  const Simulator& simulator = load_simulator();
  enter_folder_of(program);
  try {
    return simulator.read_kernels(full_source(program), program.options);
  } catch (const std::runtime_error& error) {
    throw CaseFailure(Status::build_failed, error.what());
  }
}

DraftedJob draft_with_trials(const DraftRequest& request, const Heartbeat& heartbeat) {
  const Simulator& simulator = load_simulator();
  enter_folder_of(request.program);
  return draft_job(request,
                   [&](const Instance& instance, std::int64_t budget, const AccessWatcher& watch) {
                     heartbeat(Step::running);
                     SparseBuffers sparse(instance.buffers);
                     std::vector<Inspection> launches;
                     bool lacks_data = false;
                     for (const Dispatch& dispatch : instance.dispatches) {
                       Simulation simulation =
                           simulation_of(instance, dispatch, sparse, SimulationGoal::trial, budget);
                       simulation.lacks_data = lacks_data;
                       simulation.watch = std::cref(watch);
                       launches.push_back(simulator.simulate(simulation));
                       drop_folders(launches.back());
                       lacks_data |= launches.back().sample.skips_iterations;
                     }
                     return launches;
                   });
}

}  // namespace clcompare
