#include "worker/environment.hpp"

#include <thread>
#include <utility>
#include <vector>

#include "clcompare/core/host.hpp"
#include "clcompare/native/backend.hpp"
#include "clcompare/opencl/drivers.hpp"

namespace clcompare {
namespace {

/// The variables that set how many threads a worker starts. Its references use OpenMP.
std::vector<const char*> thread_count_variables(const Device& device) {
  if (device.platform == "Portable Computing Language")
    return {"OMP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};
  if (device.name.starts_with("llvmpipe")) return {"OMP_NUM_THREADS", "LP_NUM_THREADS"};
  if (device.type == DeviceType::cpu && device.platform.starts_with("Intel"))
    return {"OMP_NUM_THREADS", "DPCPP_CPU_NUM_CUS"};
  return {"OMP_NUM_THREADS"};
}

}  // namespace

std::map<std::string, std::string> timing_settings(const FoundDevice& found) {
  // Huge pages for native and OpenCL alike: they spare both the cost of page faults and walks.
  std::map<std::string, std::string> settings{{"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"}};
  if (!found.library.empty()) {
    // References use OpenMP, whose idle threads would otherwise spin beside the driver's.
    settings["OMP_WAIT_POLICY"] = "passive";
  }
  // Unpinned, PoCL flips between two speeds. It pins to CPUs 0, 1, ..., so it needs them all.
  const bool has_every_cpu = std::cmp_equal(usable_cpus(), std::thread::hardware_concurrency());
  if (found.device.platform == "Portable Computing Language" && has_every_cpu)
    settings["POCL_AFFINITY"] = "1";
  if (cpu_quota()) {
    for (const char* name : thread_count_variables(found.device))
      settings[name] = std::to_string(usable_cpus());
  }

  for (auto& [name, value] : settings) {
    if (const auto own = environment_value(name); !own.empty()) value = own;
  }
  if (found.library.empty()) {
    const auto core = native::best_blas_core(environment_value("OPENBLAS_CORETYPE"));
    if (!core.empty()) settings["OPENBLAS_CORETYPE"] = core;
  }
  return settings;
}

EnvironmentChanges worker_environment(const FoundDevice& found,
                                      const std::filesystem::path& folder) {
  EnvironmentChanges changes;
  if (!found.library.empty()) {
    changes = opencl::isolate({.library = found.library}, folder);
    // Empty caches make build_s a cold build every time, and need no writable home.
    changes["XDG_CACHE_HOME"] = folder;
    changes["CUDA_CACHE_PATH"] = folder;
  }
  changes["TMPDIR"] = folder;  // A compiler that is killed leaves its files behind.
  // clcompare tries each number of threads itself, and these would overrule it.
  for (const auto* name : {"OMP_DYNAMIC", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS"})
    changes[name] = std::nullopt;
  // These pin the main thread, and with it every thread that a driver or BLAS starts later.
  for (const auto* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"})
    changes[name] = std::nullopt;
  for (const auto& [name, value] : timing_settings(found)) changes[name] = value;
  return changes;
}

EnvironmentChanges helper_environment(const FoundDevice& found,
                                      const std::filesystem::path& folder) {
  auto changes = worker_environment(found, folder);
  changes["POCL_AFFINITY"] = "0";  // Pinned, all helpers could compile on one core.
  changes["OMP_NUM_THREADS"] = "1";
  return changes;
}

EnvironmentChanges simulator_environment() {
  // "Quick" only spares it a list of all the groups: the plugin chooses its own.
  EnvironmentChanges changes{
      {"OCLGRIND_QUICK", "1"}, {"OCLGRIND_LOG", "/dev/null"}, {"OMP_NUM_THREADS", "1"}};
  for (const std::string name : {"BUILD_OPTIONS", "DATA_RACES", "DUMP_SPIR", "INST_COUNTS",
                                 "INTERACTIVE", "PLUGINS", "UNINITIALIZED"})
    changes["OCLGRIND_" + name] = std::nullopt;
#ifdef __SANITIZE_ADDRESS__
  // Oclgrind frees some memory with another function than the one that allocated it.
  changes["ASAN_OPTIONS"] =
      environment_value("ASAN_OPTIONS") + ":alloc_dealloc_mismatch=0:new_delete_type_mismatch=0";
#endif
  return changes;
}

}  // namespace clcompare
