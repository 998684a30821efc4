#include "clcompare/core/host.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "clcompare/core/control_groups.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

/// What follows `key` and `separator` on the first line that starts with the key.
std::string field(const char* path, std::string_view key, char separator) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key))
      return std::string(trim(line.substr(line.find(separator, key.size()) + 1)));
  }
  return "";
}

}  // namespace

std::string cpu_name() {
  if (auto name = field("/proc/cpuinfo", "model name", ':'); !name.empty()) return name;
  // Linux gives Arm's cores only as numbers. A board has a name of its own.
  std::string board;
  std::getline(std::ifstream("/sys/firmware/devicetree/base/model"), board, '\0');
  if (!board.empty()) return board;
  const auto part = field("/proc/cpuinfo", "CPU part", ':');
  if (part.empty()) return "unnamed CPU";
  return "Arm CPU, part " + part + " of maker " + field("/proc/cpuinfo", "CPU implementer", ':');
}

std::string operating_system() {
  auto name = field("/etc/os-release", "PRETTY_NAME", '=');
  std::erase(name, '"');
  utsname system{};
  uname(&system);
  return name + ", " + system.sysname + " " + system.release + " " + system.machine;
}

std::string cpu_governor() {
  std::string governor;
  std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") >> governor;
  return governor;
}

std::int64_t host_cache_bytes() {
  std::int64_t size_kib = 0;  // On AMD, sysconf would give that of the whole socket.
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> size_kib;
  return size_kib * 1024;
}

std::vector<int> allowed_cpus() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0) return {0};
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> first_cpu_of_each_core() {
  std::set<std::string> cores;
  std::vector<int> firsts;
  for (const int cpu : allowed_cpus()) {
    std::string siblings = std::to_string(cpu);
    std::ifstream("/sys/devices/system/cpu/cpu" + siblings + "/topology/thread_siblings_list") >>
        siblings;
    if (cores.insert(siblings).second) firsts.push_back(cpu);
  }
  return firsts;
}

std::optional<double> cpu_quota() {
  static const auto limit = cpu_limit(own_control_groups());
  return limit < static_cast<double>(allowed_cpus().size()) ? limit : std::nullopt;
}

int usable_cpus() {
  return std::max(1, static_cast<int>(cpu_quota().value_or(allowed_cpus().size())));
}

std::int64_t usable_memory_bytes() {
  std::uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  return std::min(static_cast<std::int64_t>(bytes),
                  memory_limit_bytes(own_control_groups()).value_or(INT64_MAX));
}

std::vector<std::string> own_command(const std::string& argument) {
  // The link leads to this program even after a rebuild or an upgrade has replaced its file.
  constexpr const char* link = "/proc/self/exe";
  const std::string emulator = environment_value("CLCOMPARE_EMULATOR");
  if (emulator.empty()) return {link, argument};
  return {emulator, std::filesystem::read_symlink(link), argument};
}

std::filesystem::path own_library(const std::string& file_name) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  if (std::filesystem::exists(folder / file_name)) return folder / file_name;
  return (folder / CLCOMPARE_LIBRARY_FOLDER / file_name).lexically_normal();
}

std::string environment_value(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace clcompare
