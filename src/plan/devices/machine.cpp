#include <array>
#include <cstdlib>
#include <ctime>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/plan/devices.hpp"

namespace clcompare {
namespace {

/// Listed by name, since others of these families hold paths, which a result must not.
constexpr std::array timing_variables{
    "CUDA_VISIBLE_DEVICES", "GOMP_SPINCOUNT",         "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",     "OMP_WAIT_POLICY",        "OPENBLAS_CORETYPE",
    "OPENBLAS_NUM_THREADS", "POCL_AFFINITY",          "POCL_CPU_MAX_CU_COUNT",
    "POCL_DEVICES",         "POCL_MAX_PTHREAD_COUNT", "POCL_WORK_GROUP_METHOD",
    "RUSTICL_ENABLE",       "RUSTICL_FEATURES"};

std::string utc_now() {
  const auto now = std::time(nullptr);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&now));
  return text.data();
}

}  // namespace

void describe_machine(Result& result) {
  auto& machine = result.machine;
  machine = {.cpu = cpu_name(),
             .cores = std::ssize(allowed_cpus()),
             .physical_cores = std::ssize(first_cpu_of_each_core()),
             .cpu_quota = cpu_quota(),
             .memory_bytes = usable_memory_bytes(),
             .os = operating_system(),
             .date = utc_now()};
  for (const auto* name : timing_variables) {
    if (const auto value = environment_value(name); !value.empty())
      machine.environment[name] = value;
  }
  if (!environment_value("POCL_CACHE_DIR").empty())
    machine.environment["POCL_CACHE_DIR"] = "set, so builds may be warm";

  if (machine.cpu_quota) {
    result.warnings.push_back(fmt::format(
        "a quota limits this process to {:g} of the {} CPUs, so code on the CPU gets {}, and is "
        "slower than the whole machine would be",
        *machine.cpu_quota, machine.cores, counted(usable_cpus(), "thread")));
  }
  if (const auto governor = cpu_governor(); !governor.empty()) {
    machine.environment["cpu governor"] = governor;
    if (governor != "performance") {
      result.warnings.push_back(fmt::format(
          "the CPU's clock varies (its governor is {}), so CPU times may too", governor));
    }
  }
#ifndef __OPTIMIZE__
  result.warnings.emplace_back(
      "this build is not optimised, so native is too slow: build as Release");
#endif
}

}  // namespace clcompare
