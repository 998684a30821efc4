#include "clcompare/core/cpu_time.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <numeric>

#include <dirent.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clcompare/core/host.hpp"

namespace clcompare {
namespace {

/// /proc/stat counts in steps of this length.
constexpr double tick_s = 0.01;

double clock_s(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/// Linux's name for the processor-time clock of a thread, which glibc gives only for a pthread_t.
clockid_t thread_clock(unsigned thread_id) { return static_cast<clockid_t>(~thread_id << 3 | 6); }

double finished_children_s() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
         1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// With that of their own finished children, such as a driver's linker.
double running_children_s() {
  double ticks = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator process("/proc", error), end; !error && process != end;
       process.increment(error)) {
    std::string line;
    std::getline(std::ifstream(process->path() / "stat"), line);
    int parent = 0;
    std::array<double, 4> times{};
    // The name before these fields may hold any character.
    const int read = std::sscanf(line.c_str() + (line.rfind(')') + 1),
                                 " %*c %d %*d %*d %*d %*d %*u %*u %*u %*u %*u %lf %lf %lf %lf",
                                 &parent, times.data(), &times[1], &times[2], &times[3]);
    if (read == 5 && parent == getpid()) ticks += std::reduce(times.begin(), times.end());
  }
  return ticks * tick_s;
}

std::optional<double> idle_time_s(const std::vector<int>& cpus) {
  std::ifstream file("/proc/stat");
  std::size_t found = 0;
  double idle_ticks = 0;
  for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
    int cpu = 0;
    double idle = 0;
    double waiting = 0;
    if (line.starts_with("cpu ") ||
        std::sscanf(line.c_str(), "cpu%d %*f %*f %*f %lf %lf", &cpu, &idle, &waiting) != 3 ||
        !std::ranges::binary_search(cpus, cpu)) {
      continue;
    }
    ++found;
    idle_ticks += idle + waiting;
  }
  // Some sandboxes show a file of zeros.
  if (found < cpus.size() || idle_ticks == 0) return std::nullopt;
  return idle_ticks * tick_s;
}

}  // namespace

double process_cpu_s() {
  // The process's clock lags by up to a tick for each thread that is running. Reading a thread's
  // own clock brings it up to date.
  if (DIR* threads = opendir("/proc/self/task")) {
    while (const dirent* entry = readdir(threads)) {
      if (const auto id = std::strtoul(entry->d_name, nullptr, 10)) clock_s(thread_clock(id));
    }
    closedir(threads);
  }
  return clock_s(CLOCK_PROCESS_CPUTIME_ID);
}

CpuAccounts read_cpu_accounts() {
  const auto cpus = allowed_cpus();
  clockid_t parent{};
  const double parent_s = clock_getcpuclockid(getppid(), &parent) == 0 ? clock_s(parent) : 0;
  return {.cpus = static_cast<int>(cpus.size()),
          .wall_s = clock_s(CLOCK_MONOTONIC),
          .own_s = process_cpu_s() + parent_s + finished_children_s(),
          .idle_s = idle_time_s(cpus),
          .spare_cpus = static_cast<int>(cpus.size()) - usable_cpus()};
}

CpuAccounts read_cpu_accounts_with_children() {
  const double children_s = running_children_s();
  CpuAccounts accounts = read_cpu_accounts();
  accounts.own_s += children_s;
  return accounts;
}

std::optional<double> share_taken_by_others(const CpuAccounts& before, const CpuAccounts& after) {
  constexpr int fewest_ticks = 4;
  const double wall_s = after.wall_s - before.wall_s;
  if (!before.idle_s || !after.idle_s || wall_s < fewest_ticks * tick_s) return std::nullopt;
  const double all_s = wall_s * after.cpus;
  const double others_s = all_s - (after.own_s - before.own_s) - (*after.idle_s - *before.idle_s);
  // Each CPU's idle time is rounded, which must not make an idle machine look busy.
  const double rounding_s = tick_s * std::sqrt(after.cpus);
  const double spare_s = wall_s * after.spare_cpus;
  return std::clamp((others_s - rounding_s - spare_s) / (all_s - spare_s), 0.0, 1.0);
}

}  // namespace clcompare
