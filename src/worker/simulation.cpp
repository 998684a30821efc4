#include "worker/simulation.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>

#include "clcompare/core/host.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/core/own_process.hpp"
#include "clcompare/core/units.hpp"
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
  inspection.source.clear();
  for (const auto& [file, range] : ranges) {
    std::istringstream text(text_of_file(program, file));
    std::string line;
    for (std::int64_t number = 1; number <= range.second && std::getline(text, line); ++number) {
      if (line.ends_with('\r')) line.pop_back();
      if (number >= range.first) inspection.source.push_back({file, number, line});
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
    SparseBuffers sparse(std::move(buffers));
    Inspection inspection =
        simulator.simulate({instance, dispatch, full_source(program_of(instance, dispatch)),
                            request.local, request.lanes, request.budget, request.lacks_data,
                            sparse.memory(), std::bind_front(&SparseBuffers::supply, &sparse)});
    add_source_text(program_of(instance, dispatch), inspection);
    drop_folders(inspection);
    return inspection;
  });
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
                       launches.push_back(simulator.simulate(
                           {instance, dispatch, full_source(program_of(instance, dispatch)),
                            group_of(dispatch), 32, budget, lacks_data, sparse.memory(),
                            std::bind_front(&SparseBuffers::supply, &sparse), std::cref(watch)}));
                       drop_folders(launches.back());
                       lacks_data |= launches.back().sample.skips_iterations;
                     }
                     return launches;
                   });
}

}  // namespace clcompare
