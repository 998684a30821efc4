#pragma once

#include "clcompare/draft/draft.hpp"
#include "clcompare/measure/backend.hpp"
#include "clcompare/worker/executor.hpp"

namespace clcompare {

// The worker's side of the simulator. These load Oclgrind and cap the process's memory, so the
// process serves nothing else. They throw a CaseFailure.

std::vector<std::size_t> find_steering_arguments(const StateRequest& state);

/// The inspection has the text of the functions that ran.
Inspection run_simulation(const SimulationRequest& request);

/// One for each launch that ran whole, with its kernel, size, faults and their text.
std::vector<Inspection> run_at_small_size(const SmallRunRequest& request);

/// A program that does not compile is `build-failed`, with the compiler's log.
std::vector<KernelReading> read_kernels(const Program& program);

DraftedJob draft_with_trials(const DraftRequest& request, const Heartbeat& heartbeat);

}  // namespace clcompare
