#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "clcompare/measure/backend.hpp"
#include "clcompare/worker/executor.hpp"

namespace clcompare {

/// Runs requests on one backend, inside a worker. Requests in a row share their data and their
/// reference where they can.
class CaseRunner {
 public:
  CaseRunner(std::unique_ptr<Backend> backend, Heartbeat heartbeat);

  const Device& device() const { return backend_->device(); }
  Case run(const Request& request);
  void release_data();

 private:
  void measure(const Job& job, const Instance& instance, const Request& request, Case& measured);
  void load_data(const Job& job, const Instance& instance, const Request& request);

  std::unique_ptr<Backend> backend_;
  Heartbeat heartbeat_;
  std::map<std::string, Job> jobs_;
  std::map<std::string, double> first_runs_s_;  ///< for each candidate that has run

  std::string data_key_;
  HostData data_;
  std::string reference_key_;
  Instance reference_instance_;  ///< a reference may point into the instance that it was made for
  Reference reference_;
};

}  // namespace clcompare
