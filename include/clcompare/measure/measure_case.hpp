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
};

/// Runs one round trip on poisoned outputs and gives the time that it took. Throws a CaseFailure
/// (wrong) for a write outside a buffer, an element never written, or a mismatch.
double validate(const Subject& subject);

/// Samples the kernels on resident data. Sets `kernel`, and `kernel_device` where it can.
void time_kernel(const Subject& subject, const SamplingRule& rule, Case& measured);

/// Samples the three phases and the round trip as well.
void time_phases(const Subject& subject, const SamplingRule& rule, Case& measured);

/// Throws a CaseFailure (wrong) unless a run that follows the timed ones is right too.
void validate_last_run(const Subject& subject);

}  // namespace clcompare
