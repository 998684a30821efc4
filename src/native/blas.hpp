#pragma once

#include <string>

#include <cblas.h>

namespace clcompare::native {

/// The OpenBLAS functions that the baselines call.
struct Blas {
  decltype(&cblas_sgemm) sgemm = nullptr;
  decltype(&cblas_dgemm) dgemm = nullptr;
  decltype(&openblas_set_num_threads) set_threads = nullptr;
  int most_callers = 1;  ///< threads that may call it at once
  std::string name;      ///< "OpenBLAS 0.3.21 (Zen)", with the processor that it took this one for
};

/// Loads OpenBLAS on the first call. It starts its threads as it loads, so linking it would put
/// them in every worker. They inherit the caller's affinity: make the first call unpinned.
/// Throws a CaseFailure if it is not installed.
const Blas& load_blas();

}  // namespace clcompare::native
