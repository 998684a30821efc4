#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/files.hpp"
#include "clcompare/result/device.hpp"
#include "clcompare/result/inspection.hpp"
#include "clcompare/simulate/simulator.hpp"
#include "clcompare/worker/executor.hpp"

namespace clcompare {

struct DraftRequest;
struct DraftedJob;
struct Proposals;
struct RewriteRequest;

/// The first argument with which the binary starts itself as a worker.
inline constexpr const char* worker_argument = "--worker";

/// The worker's main function: answers requests until its parent goes.
int serve_as_worker();

struct FoundDevice {
  Device device;
  std::string library;    ///< its driver; empty for native
  std::size_t index = 0;  ///< among that driver's devices
};

struct Discovery {
  std::vector<FoundDevice> devices;   ///< GPUs first; native is not among them
  std::vector<std::string> problems;  ///< why a registered driver is of no use
  /// A sentence on each platform that works and has no devices, as Mesa's often do.
  std::vector<std::string> empty_platforms;
};

/// How many programs this machine can compile at once, with cores and memory to spare.
int default_parallel_builds();

/// The parent's end: one worker process for each device, started when first needed and again
/// after it dies. Only workers load a driver. All but the one in use hold no data and are frozen.
class Workers : public Executor {
 public:
  explicit Workers(double timeout_s, int parallel_builds = 1);
  ~Workers() override;

  double timeout_s() const { return timeout_s_; }
  void set_timeout(double timeout_s) { timeout_s_ = timeout_s; }
  int parallel_builds() const { return parallel_builds_; }

  /// Asks each registered driver for its devices, each in a process of its own. Later calls give
  /// the same answer.
  Discovery discover();

  /// Asks anew, as after drivers were added, and ends all workers.
  Discovery discover_again();

  /// Ends all workers, and drops their drivers' caches, so that the next builds are first builds.
  void reset(double timeout_s);

  /// Starts a device's worker, and gives the device with its timer and settings. Throws a
  /// CaseFailure if it cannot be opened. `native_id` needs no discovery.
  Device open(const std::string& device);

  /// Builds a program on a device and describes its kernels. Throws a CaseFailure.
  std::vector<Signature> signatures(const std::string& device, const Program& program);

  /// The binary that a device's driver makes of a source with just these options, in `folder`.
  /// Throws a CaseFailure.
  std::string binary(const std::string& device, const std::string& source,
                     const std::string& options, const std::filesystem::path& folder);

  Case run(const std::string& device, const Request& request) override;
  void build_early(const std::vector<EarlyBuild>& builds) override;
  std::optional<bool> depends_on_groups(const Program& program, const std::string& kernel) override;
  void restart() override;

  /// A crash or a hang becomes the outcome's status.
  PairOutcome run_pair(const std::string& device, PairRequest request);

  /// Whether the device saved it within `timeout_s`.
  bool save_state(const std::string& device, StateRequest state, double timeout_s);

  // Each of these runs the simulator in a process of its own, while the other workers are frozen.
  // They throw a CaseFailure that says why it could not, which is `skipped` if it is not installed.
  std::vector<std::size_t> steering_arguments(StateRequest state);
  Inspection simulate(SimulationRequest simulation);
  std::vector<Inspection> simulate_small(SmallRunRequest run);
  std::vector<KernelReading> read_kernels(const Program& program);
  DraftedJob draft(const DraftRequest& request);

  /// Runs libclang in a process of its own. Throws a CaseFailure, as clcompare::propose_rewrites
  /// does.
  Proposals propose_rewrites(const RewriteRequest& request);

 private:
  struct Slot;
  Slot& wake(const std::string& device);
  void rest(Slot& slot) const;
  void rest_all();
  void end_all();
  void replace_if_unfit(const std::string& device, Status status);
  std::filesystem::path new_folder();
  Request with_copied_sources(Request request);

  double timeout_s_;
  int parallel_builds_;
  std::optional<TemporaryFolder> scratch_;  ///< made when first needed
  int folders_made_ = 0;
  std::optional<Discovery> discovery_;
  std::map<std::string, std::unique_ptr<Slot>> slots_;
  std::map<std::shared_ptr<const SourceFiles>, std::filesystem::path> copy_roots_;
  Slot* active_ = nullptr;
};

}  // namespace clcompare
