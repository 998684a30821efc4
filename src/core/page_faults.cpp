#include "clcompare/core/page_faults.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include "clcompare/core/statistics.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t touched_bytes = 8 * mebi;

double minor_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

void touch_fresh_memory() {
  void* memory =
      mmap(nullptr, touched_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  for (std::int64_t i = 0; i < touched_bytes; i += 4 * kibi)
    static_cast<volatile char*>(memory)[i] = 1;
  munmap(memory, touched_bytes);
}

}  // namespace

FreshMemoryCost measure_fresh_memory() {
  std::vector<double> rounds_s(3);
  const double faults_before = minor_faults();
  for (double& round_s : rounds_s) round_s = seconds_taken(touch_fresh_memory);
  return {median(rounds_s) / touched_bytes,
          (minor_faults() - faults_before) / rounds_s.size() / touched_bytes};
}

}  // namespace clcompare
