#pragma once

#include <string>
#include <vector>

#include "clcompare/measure/backend.hpp"
#include "clcompare/native/workload.hpp"

namespace clcompare::native {

/// Pageable memory with a guard zone on each side. HostExecution needs all its data in such blocks.
HostBlock allocate_guarded(std::size_t size_bytes);

/// Code that can run an instance, and where it came from.
struct Routine {
  Run run;
  bool threaded = true;
  std::string built_with;
  std::string source_hash;
  double build_s = 0;
  bool has_own_threads = false;  ///< a library's, and not OpenMP's
  bool is_pinned = true;         ///< its other threads keep off the caller's CPU
};

/// Native code works on the host's data where it lies, so there is nothing to transfer.
class HostExecution : public Execution {
 public:
  HostExecution(const Instance& instance, const HostData& data);

  /// What a routine is bound to.
  const Arrays& arrays() const { return arrays_; }
  void use(Routine routine, int threads);

  /// Runs the routine once, and gives its time. The cores that it kept busy count for `describe`.
  double run_and_count_cores();

  void to_device() override {}
  void kernel() override { routine_.run(threads_); }
  void readback() override {}
  void round_trip() override { kernel(); }
  std::vector<double> profiled_kernel() override;
  void poison(Poison poison) override;
  void restore() override;
  Mismatch damaged_guard() override;
  void describe(Case& measured) const override;

 private:
  const Instance& instance_;
  const HostData& data_;
  std::vector<HostBlock> own_blocks_;
  Arrays arrays_;
  Routine routine_;
  int threads_ = 1;
  std::optional<double> most_cores_used_;
};

}  // namespace clcompare::native
