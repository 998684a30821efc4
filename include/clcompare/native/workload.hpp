#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clcompare/measure/reference.hpp"

namespace clcompare::native {

/// One run of a baseline, on that many threads. With 1 it must not touch OpenMP.
using Run = std::function<void(int threads)>;

/// The baseline that stands beside every variant that has none of its own.
constexpr std::string_view general_variant = "tuned";

/// The best CPU code for a workload. Where a variant has several, the fastest at each size counts.
struct Baseline {
  std::string variant;

  /// Looks up the buffers and allocates scratch, so that neither is timed. `arrays` holds every
  /// shared buffer, and stays valid as long as the Run.
  Run (*bind)(const Instance& instance, const Arrays& arrays);

  bool threaded = true;  ///< false if it takes no notice of `threads`

  /// Names the library that does the work, if one does: "OpenBLAS 0.3.21 (Zen)".
  std::string (*library)() = nullptr;
  bool has_own_threads = false;  ///< the library's, and not OpenMP's
};

/// The native side of a built-in job. Each src/native/workloads/NAME.cpp defines one.
struct Workload {
  std::string name;  ///< the job's name
  std::vector<Baseline> baselines;

  /// Plain code that shares nothing with the baselines or the kernels. `inputs` holds each buffer
  /// that has a fill, as it was before any run, and stays valid as long as the Reference.
  Reference (*reference)(const Instance& instance, const Arrays& inputs);
};

std::vector<Workload> all_workloads();

}  // namespace clcompare::native
