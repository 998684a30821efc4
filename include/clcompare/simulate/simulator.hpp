#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "clcompare/job/instance.hpp"
#include "clcompare/result/inspection.hpp"
#include "clcompare/simulate/kernel_reading.hpp"

// The interface of the Oclgrind plugin. Only a worker loads it, so that LLVM stays out of the main
// program, which then also runs where Oclgrind is not installed.

namespace clcompare {

/// Is told of each valid access to a buffer, by its name, or to a __local array, as "local NAME".
using AccessWatcher = std::function<void(const std::string& array, UseKind kind,
                                         std::int64_t offset, std::int64_t size_bytes)>;

/// Counts come from code that is optimised as for a GPU. An optimiser moves and deletes accesses,
/// so every other goal runs the code as it is written.
enum class SimulationGoal {
  counts,
  faults,  ///< in the groups that are likeliest to have one, or in all if they fit the budget
  expected_fault,   ///< the same, and then in others until one shows or the budget is spent
  faults_in_whole,  ///< in all groups and iterations; it gives up as soon as they cannot fit
  trial,            ///< counts and faults of one sample, for a draft
};

/// One launch to sample.
struct Simulation {
  const Instance& instance;
  const Dispatch& dispatch;
  std::string source;               ///< with the macros, as a driver gets it
  std::vector<std::int64_t> local;  ///< never empty
  int lanes = 32;
  std::int64_t budget = 0;  ///< about how many instructions to run

  bool lacks_data = false;  ///< as in Sample

  std::vector<std::span<std::byte>> memory;  ///< for each buffer

  /// Puts the data in place before it is first touched. Gives how many pieces it had to make.
  std::function<int(std::size_t buffer, std::size_t offset, std::size_t size_bytes)> supply;
  SimulationGoal goal = SimulationGoal::counts;
  AccessWatcher watch;  ///< may be empty
};

/// Each throws a std::runtime_error that says why the kernel cannot be simulated.
struct Simulator {
  /// The kernel's arguments whose contents decide its branches or addresses.
  std::vector<std::size_t> (*steering_arguments)(const std::string& source,
                                                 const std::string& options,
                                                 const std::string& kernel);

  /// Gives the sample, and the lines or the search and its faults. The source holds no text yet,
  /// and only the first line of each function.
  Inspection (*simulate)(const Simulation& simulation);

  /// In the order of the source. The error holds the compiler's log.
  std::vector<KernelReading> (*read_kernels)(const std::string& source, const std::string& options);
};

/// The name under which the plugin exports its Simulator.
inline constexpr const char* simulator_symbol = "clcompare_simulator";

}  // namespace clcompare
