#include "clcompare/core/own_process.hpp"

#include <csignal>

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "clcompare/core/child_process.hpp"
#include "clcompare/core/errors.hpp"

namespace clcompare {

std::optional<int> terminal_columns(std::FILE* stream) {
  winsize window{};
  if (ioctl(fileno(stream), TIOCGWINSZ, &window) != 0) return std::nullopt;
  return window.ws_col;
}

void survive_failed_writes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void settle_as_child() {
  prctl(PR_SET_NAME, "clcompare");
  std::signal(SIGINT, SIG_IGN);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  fcntl(ChildProcess::channel_descriptor, F_SETFD, FD_CLOEXEC);
}

std::optional<std::string> receive_from_parent() {
  static std::FILE* const input = fdopen(ChildProcess::channel_descriptor, "r");
  static char* line = nullptr;
  static std::size_t capacity = 0;
  if (input == nullptr) throw InputError("--worker is for clcompare's own use");
  if (getline(&line, &capacity, input) <= 0) return std::nullopt;
  return line;
}

bool send_to_parent(const std::string& line) {
  return dprintf(ChildProcess::channel_descriptor, "%s\n", line.c_str()) >= 0;
}

void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

void return_freed_memory_beyond(std::size_t kept_bytes) {
  if (mallinfo2().fordblks > kept_bytes) malloc_trim(kept_bytes);
}

void limit_heap([[maybe_unused]] std::int64_t size_bytes) {
#ifndef __SANITIZE_ADDRESS__  // The sanitizer reserves terabytes.
  const rlimit cap{static_cast<rlim_t>(size_bytes), static_cast<rlim_t>(size_bytes)};
  setrlimit(RLIMIT_DATA, &cap);
#endif
}

std::span<std::byte> reserve_untouched(std::size_t size_bytes) {
  void* start = mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return {};
  return {static_cast<std::byte*>(start), size_bytes};
}

void release_untouched(std::span<std::byte> memory) { munmap(memory.data(), memory.size()); }

int current_cpu() { return sched_getcpu(); }

void confine_thread_to(const std::vector<int>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  sched_setaffinity(0, sizeof(mask), &mask);
}

}  // namespace clcompare
