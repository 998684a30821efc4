#pragma once

#include "clcompare/measure/backend.hpp"
#include "clcompare/measure/sampling.hpp"

namespace clcompare {

/// An execution, and all that it takes to run and judge it.
struct Subject {
  const Instance& instance;
  const HostData& data;
  const Reference& reference;
  Execution& execution;
  Transfer transfer;
  Heartbeat heartbeat;
  double run_s = 0;  ///< roughly how long one run takes, once that is known
  bool runs_on_host = false;
};

/// Runs one round trip on poisoned outputs and gives the time that it took. Throws a CaseFailure
/// (wrong) for a write outside a buffer, an element never written, or a mismatch.
double validate(const Subject& subject);

/// Samples the kernels on resident data, and sets `kernel`.
void time_kernel(const Subject& subject, const SamplingRule& rule, Case& measured);

/// Samples the three phases and the round trip. Where it can, it also sets `kernel_device`, the
/// time of each launch, and the cores used.
void time_phases(const Subject& subject, const SamplingRule& rule, Case& measured);

/// One round trip, by the host's clock.
double time_round_trip(const Subject& subject);

/// Samples the round trip alone, and briefly. Throws a CaseFailure (wrong) unless the first run and
/// the last are right.
Timing check_and_time_round_trips(const Subject& subject, SamplingRule rule);

/// One run of the kernels on resident data, by the host's clock, with nothing that would slow it.
/// `expected_s` is roughly how long that will take.
double time_one_run(const Subject& subject, double expected_s);

/// Throws a CaseFailure (wrong) unless what the last timed run has left is right.
void validate_timed_output(const Subject& subject);

/// Throws a CaseFailure (wrong) unless a run that follows the timed ones is right too.
void validate_last_run(const Subject& subject);

}  // namespace clcompare
