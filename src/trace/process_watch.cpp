#include "trace/process_watch.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <fstream>
#include <functional>
#include <mutex>
#include <sstream>

#include "clcompare/layer/log_format.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr double shortest_period_s = 2e-3;
constexpr double period_over_cost = 100;
constexpr double period_of_loaders_s = 0.2;

/// Empty if the process has ended.
std::string read_proc_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<fs::path> threads_of(const fs::path& process) {
  std::vector<fs::path> threads;
  std::error_code ended;
  for (fs::directory_iterator entry(process / "task", ended); !ended && entry != end(entry);
       entry.increment(ended))
    threads.push_back(entry->path());
  return threads;
}

/// Stops at the first descendant that passes the test.
bool any_descendant(const fs::path& process, const std::function<bool(const fs::path&)>& test) {
  for (const fs::path& thread : threads_of(process)) {
    std::istringstream children(read_proc_file(thread / "children"));
    for (std::string child; children >> child;) {
      if (test("/proc/" + child) || any_descendant("/proc/" + child, test)) return true;
    }
  }
  return false;
}

bool has_running_thread(const fs::path& process) {
  return std::ranges::any_of(threads_of(process), [](const fs::path& thread) {
    // The state follows the name, which is in brackets and may hold any letter.
    const std::string line = read_proc_file(thread / "stat");
    const std::size_t name_end = line.rfind(") ");
    return name_end != std::string::npos &&
           (line[name_end + 2] == 'R' || line[name_end + 2] == 'D');
  });
}

void note_loaders(const fs::path& process, Watched& watched) {
  std::istringstream maps(read_proc_file(process / "maps"));
  std::set<fs::path> loaders;
  for (std::string line; std::getline(maps, line);) {
    const std::string_view name = std::string_view(line).substr(line.rfind('/') + 1);
    if (name.starts_with("libOpenCL.") || name.starts_with("libOpenCL-"))
      loaders.insert(line.substr(line.find('/')));
  }
  if (loaders.empty()) return;
  watched.loaders.merge(loaders);
  // A program that sets its own title writes over this file, and then no variable is left in it.
  const std::string environment = read_proc_file(process / "environ");
  if (environment.find('=') != std::string::npos &&
      environment.find(layer::log_folder_variable) == std::string::npos)
    watched.has_cleared_environment = true;
}

double thread_cpu_s() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

}  // namespace

ProcessWatch::ProcessWatch() : first_ns_(layer::now_ns()) {
  // Signals are for the thread that waits for the program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void ProcessWatch::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopping;
  double period_s = shortest_period_s;
  double loaders_due_s = period_of_loaders_s / 4;
  while (!stopping.wait_for(lock, stop, std::chrono::duration<double>(period_s),
                            [&] { return stop.stop_requested(); })) {
    const double time_s = 1e-9 * (layer::now_ns() - first_ns_);
    const double before_s = thread_cpu_s();
    watched_.samples.push_back(
        {time_s, period_s, any_descendant("/proc/self", has_running_thread)});
    const double sampled_s = thread_cpu_s();
    period_s = std::max(shortest_period_s, period_over_cost * (sampled_s - before_s));
    if (time_s < loaders_due_s) continue;
    any_descendant("/proc/self", [&](const fs::path& process) {
      note_loaders(process, watched_);
      return false;
    });
    loaders_due_s =
        time_s + std::max(period_of_loaders_s, 4 * period_over_cost * (thread_cpu_s() - sampled_s));
  }
}

Watched ProcessWatch::finish(std::int64_t start_ns) {
  thread_.request_stop();
  thread_.join();
  for (WatchSample& sample : watched_.samples) sample.time_s -= 1e-9 * (start_ns - first_ns_);
  return std::move(watched_);
}

}  // namespace clcompare
