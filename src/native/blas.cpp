#include "native/blas.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <sched.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/libraries.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/native/backend.hpp"
#include "native/threads.hpp"

namespace clcompare::native {
namespace {

/// Passes on a library or a symbol, unless it was not found.
void* require(void* found) {
  if (found != nullptr) return found;
  throw CaseFailure(Status::unsupported,
                    fmt::format("cannot load OpenBLAS: {}. Install it (on Debian and Ubuntu: "
                                "apt install libopenblas0)",
                                library_error()));
}

template <typename Function>
Function* find_function(void* library, const char* name) {
  return reinterpret_cast<Function*>(require(find_symbol(library, name)));
}

bool has_threads(void* library) {
  return find_function<int()>(library, "openblas_get_parallel")() != 0;
}

/// On Fedora and RHEL the plain name is the serial build, and the first two have threads. The
/// archive's own copy comes last, since the system's may know a newer CPU.
void* load_best_build() {
  void* serial = nullptr;
  for (const std::string& name :
       std::vector<std::string>{"libopenblasp.so.0", "libopenblaso.so.0", "libopenblas.so.0",
                                own_library("blas/libopenblas.so.0")}) {
    void* library = open_library(name);
    if (library == nullptr) continue;
    if (has_threads(library)) return library;
    serial = library;
  }
  // Trying the usual name again leaves its error for the message.
  return serial != nullptr ? serial : open_library("libopenblas.so.0");
}

/// A thread that wakes from a pause may be put on the caller's CPU, and the two then take turns.
void pin_threads_of(void* library, int threads) {
  constexpr int with_pthreads = 1;
  using SetAffinity = int(int, std::size_t, cpu_set_t*);
  auto* set_affinity = reinterpret_cast<SetAffinity*>(find_symbol(library, "openblas_setaffinity"));
  if (set_affinity == nullptr ||
      find_function<int()>(library, "openblas_get_parallel")() != with_pthreads)
    return;
  for (int thread = 1; thread < threads; ++thread) {
    const auto cpu = cpu_of_thread(thread);
    if (!cpu) return;
    cpu_set_t only{};
    CPU_SET(*cpu, &only);
    set_affinity(thread - 1, sizeof(only), &only);  // OpenBLAS counts the caller last.
  }
}

Blas open_blas() {
  void* library = require(load_best_build());
  Blas blas;
  blas.sgemm = find_function<decltype(cblas_sgemm)>(library, "cblas_sgemm");
  blas.dgemm = find_function<decltype(cblas_dgemm)>(library, "cblas_dgemm");
  blas.set_threads = find_function<void(int)>(library, "openblas_set_num_threads");

  // OMP_NUM_THREADS may have held some threads back, and one started later would be born pinned.
  blas.set_threads(usable_cpus());
  blas.most_callers = find_function<int()>(library, "openblas_get_num_threads")();
  pin_threads_of(library, blas.most_callers);

  std::istringstream configuration(find_function<char*()>(library, "openblas_get_config")());
  std::string product;
  std::string version;
  configuration >> product >> version;
  const char* processor = find_function<char*()>(library, "openblas_get_corename")();
  blas.name = fmt::format("{} {} ({}{})", product, version, processor,
                          has_threads(library) ? "" : serial_library_mark);
  return blas;
}

}  // namespace

std::string best_blas_core(const std::string& asked) {
  std::vector<std::string> as_good;  // the first is known to every version
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    as_good = {"SkylakeX", "Cooperlake", "SapphireRapids"};
  } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    as_good = {"Haswell", "Zen"};
  }
#endif
  const auto is_asked = [&](const std::string& core) {
    return lower_case(core) == lower_case(asked);
  };
  return as_good.empty() || std::ranges::any_of(as_good, is_asked) ? asked : as_good.front();
}

const Blas& load_blas() {
  static const Blas blas = open_blas();
  return blas;
}

}  // namespace clcompare::native
