#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "clcompare/core/cpu_time.hpp"
#include "clcompare/measure/backend.hpp"
#include "clcompare/measure/measure_case.hpp"
#include "clcompare/worker/executor.hpp"

namespace clcompare {

/// The job that a request names.
Job load_job_of(const Request& request);

/// Runs requests on one backend, inside a worker. Requests in a row share their data and their
/// reference where they can.
class CaseRunner {
 public:
  CaseRunner(std::unique_ptr<Backend> backend, Heartbeat heartbeat);

  const Device& device() const { return backend_->device(); }
  Case run(const Request& request);

  /// Throws a CaseFailure.
  PairOutcome run_pair(const PairRequest& request);

  /// Throws a CaseFailure.
  void save_state(const StateRequest& state);

  /// Frees all data, before another worker takes its turn.
  void rest();

 private:
  struct FirstRun {
    std::int64_t n = 0;
    double cold_s = 0;
    std::optional<double> warm_s;  ///< of a later run at the same size
  };

  void release_data();
  void launch_unchecked(const Instance& instance, const Setup& setup, Case& measured);
  const Job& job_of(const Request& request);

  /// What a candidate's first run took beyond a warm one: the driver's lazy compiling and loading.
  double first_run_excess_s(const std::string& candidate, const Subject& subject,
                            bool is_sure_to_run_again);
  void measure(const Job& job, const Instance& instance, const Request& request, Case& measured);

  /// The round trip with mapped buffers, on the data of the last request. Empty unless maps are
  /// free.
  std::optional<Timing> time_with_maps(const Instance& instance, const SamplingRule& rule);
  PairedTimes time_pair(const PairRequest& request);
  void load_inputs(const Instance& instance, const Request& request);
  void load_data(const Job& job, const Instance& instance, const Request& request);

  std::unique_ptr<Backend> backend_;
  Heartbeat heartbeat_;
  std::map<std::string, Job> jobs_;
  std::map<std::string, FirstRun> first_runs_;  ///< for each candidate that has run
  std::optional<CpuAccounts> awake_since_;

  std::string data_key_;
  HostData data_;
  std::string reference_key_;
  Instance reference_instance_;  ///< a reference may point into the instance that it was made for
  Reference reference_;
};

}  // namespace clcompare
