#include "native/threads.hpp"

#include <algorithm>

#include <omp.h>

#include "clcompare/core/host.hpp"
#include "clcompare/core/own_process.hpp"

namespace clcompare::native {
namespace {

struct Cpus {
  std::vector<int> ordered;  ///< one on each core, then the cores' other hardware threads
  int cores = 0;
  /// Under a quota the CPUs are shared, and other containers may pin to the same first few.
  bool may_pin = !cpu_quota();
};

Cpus read_topology() {
  Cpus cpus{first_cpu_of_each_core()};
  cpus.cores = static_cast<int>(cpus.ordered.size());
  for (const int cpu : allowed_cpus()) {
    if (std::ranges::count(cpus.ordered, cpu) == 0) cpus.ordered.push_back(cpu);
  }
  return cpus;
}

const Cpus& cpus() {
  static const Cpus found = read_topology();
  return found;
}

}  // namespace

int core_count() { return cpus().cores; }

int most_threads() {
  static const int most = std::min(omp_get_max_threads(), omp_get_thread_limit());
  return most;
}

std::vector<int> thread_counts() {
  const int most = most_threads();
  const int cores = std::min(most, cpus().cores);
  std::vector<int> counts{most, cores, std::max(1, cores / 4), 1};
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

std::optional<int> cpu_of_thread(int thread) {
  if (!cpus().may_pin || thread == 0) return std::nullopt;
  return cpus().ordered[thread % cpus().ordered.size()];
}

void pin_team(int threads) {
  if (!cpus().may_pin) return;
  move_to_own_cpu();
#pragma omp parallel num_threads(threads)
  if (const auto cpu = cpu_of_thread(omp_get_thread_num())) confine_thread_to({*cpu});
}

void dismiss_team() { omp_pause_resource_all(omp_pause_soft); }

void move_to_own_cpu() {
  const auto& ordered = cpus().ordered;
  if (!cpus().may_pin || current_cpu() == ordered.front()) return;
  confine_thread_to({ordered.front()});
  confine_thread_to(ordered);
}

}  // namespace clcompare::native
