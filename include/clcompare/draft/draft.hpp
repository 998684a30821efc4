#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clcompare/simulate/simulator.hpp"

namespace clcompare {

struct DraftRequest {
  Program program;
  std::vector<KernelReading> kernels;  ///< to launch in this order
  std::string untried_because;         ///< empty if the simulator may try the draft
};

struct DraftedJob {
  std::string text;  ///< of a commented job file, to lie beside the program's source
  std::vector<std::string> guesses;
  std::vector<std::string> problems;  ///< what could not be settled, a sentence each
};

/// Simulates a sample of each launch of an instance, in order. Throws a std::runtime_error.
using TrialRunner = std::function<std::vector<Inspection>(
    const Instance& instance, std::int64_t budget, const AccessWatcher& watch)>;

/// All that a signature tells, for when the front end is missing.
KernelReading reading_of_signature(const Signature& signature);

/// Why no job can launch a kernel, if none can.
std::optional<std::string> why_not_launchable(const Signature& signature);

/// The first kernel, and those after it for as long as each reads what one before it has written,
/// up to a length that keeps the trials quick.
std::vector<KernelReading> first_chain(const std::vector<KernelReading>& kernels);

/// Drafts a job from the reading, and unless `untried_because` is set, tries and mends it.
DraftedJob draft_job(const DraftRequest& request, const TrialRunner& run);

}  // namespace clcompare
