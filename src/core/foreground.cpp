#include "clcompare/core/foreground.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "clcompare/core/errors.hpp"
#include "core/spawning.hpp"

namespace clcompare {
namespace {

constexpr double grace_s = 3;
constexpr double never_s = 1e9;

std::int64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// While this lives, signals and openings come as something to read, and orphans become ours.
struct Listener {
  explicit Listener(const std::filesystem::path& watched) {
    sigset_t taken;
    sigemptyset(&taken);
    std::signal(SIGCHLD, SIG_DFL);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&taken, signal);
    }
    sigprocmask(SIG_BLOCK, &taken, &first_mask);
    signals = signalfd(-1, &taken, SFD_CLOEXEC);
    inotify_add_watch(openings, watched.c_str(), IN_OPEN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  ~Listener() {
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    close(signals);
    close(openings);
    sigprocmask(SIG_SETMASK, &first_mask, nullptr);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  sigset_t first_mask{};
  int signals = -1;
  int openings = inotify_init1(IN_CLOEXEC);
};

pid_t spawn_in_foreground(const ForegroundProgram& program, const sigset_t& mask) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (program.prints_to_standard_error)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  sigset_t ignored_by_us;
  sigemptyset(&ignored_by_us);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_by_us, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  const auto entries = changed_environment(program.environment);
  const std::string& name = program.words.at(0);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, name.c_str(), &actions, &attributes, null_terminated(program.words).data(),
                   null_terminated(entries).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  const bool lacks_folder =
      error == ENOENT && name.find('/') == std::string::npos && access(name.c_str(), X_OK) == 0;
  throw InputError(
      fmt::format("cannot start {}: {}{}", name, std::strerror(error),
                  lacks_folder ? ". For the one in this folder, write ./" + name : ""));
}

/// Whether the watched path itself was opened, and not only a file in it.
bool read_openings(int descriptor) {
  alignas(inotify_event) std::array<char, 4096> events{};
  const ssize_t size = read(descriptor, events.data(), events.size());
  for (ssize_t place = 0; place < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(&events.at(place));
    if (event->len == 0) return true;
    place += sizeof(inotify_event) + event->len;
  }
  return false;
}

std::vector<pid_t> our_children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

/// A shell leaves its own children to a command that takes its place, such as the reader of a pipe.
std::vector<pid_t> orphans_besides(const std::vector<pid_t>& inherited) {
  std::vector<pid_t> orphans = our_children();
  std::erase_if(orphans, [&](pid_t pid) { return std::ranges::count(inherited, pid) > 0; });
  return orphans;
}

/// Each that dies leaves its own children to us.
void kill_orphans(const std::vector<pid_t>& inherited) {
  for (auto orphans = orphans_besides(inherited); !orphans.empty();
       orphans = orphans_besides(inherited)) {
    for (const pid_t orphan : orphans) kill(orphan, SIGKILL);
    for (const pid_t orphan : orphans) waitpid(orphan, nullptr, 0);
  }
}

/// Reaps all that have ended. Gives the status of `pid`, if that is among them.
std::optional<int> reap(pid_t pid) {
  std::optional<int> found;
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == pid) found = status;
  }
  return found;
}

}  // namespace

ForegroundRun run_in_foreground(const ForegroundProgram& program) {
  const Listener listener(program.watched);
  const std::vector<pid_t> inherited = our_children();
  ForegroundRun run{.start_ns = steady_ns()};
  const pid_t pid = spawn_in_foreground(program, listener.first_mask);
  const auto elapsed_s = [&] { return 1e-9 * (steady_ns() - run.start_ns); };
  const auto is_ending = [&] { return run.was_interrupted || run.was_stopped; };
  double deadline_s = program.stop_after_s.value_or(never_s);
  std::optional<int> status;
  while (!status) {
    std::array<pollfd, 2> watched{{{listener.signals, POLLIN, 0}, {listener.openings, POLLIN, 0}}};
    poll(watched.data(), watched.size(), std::clamp(1e3 * (deadline_s - elapsed_s()), 1.0, 1e6));
    run.end_ns = steady_ns();
    if (watched[1].revents != 0 && read_openings(listener.openings))
      run.openings_ns.push_back(run.end_ns);
    signalfd_siginfo signal{};
    if (watched[0].revents != 0 && read(listener.signals, &signal, sizeof signal) > 0 &&
        signal.ssi_signo != SIGCHLD) {
      // The terminal sends its own signals to the program too.
      if (signal.ssi_code != SI_KERNEL) kill(pid, static_cast<int>(signal.ssi_signo));
      if (!is_ending()) deadline_s = elapsed_s() + grace_s;
      run.was_interrupted = true;
    } else if (elapsed_s() >= deadline_s) {
      kill(pid, is_ending() ? SIGKILL : SIGTERM);
      run.was_stopped = !run.was_interrupted;
      deadline_s += grace_s;
    }
    status = reap(pid);
  }
  if (is_ending()) kill_orphans(inherited);
  run.left_processes = !orphans_besides(inherited).empty();
  run.exit_code = WIFSIGNALED(*status) ? 128 + WTERMSIG(*status) : WEXITSTATUS(*status);
  if (WIFSIGNALED(*status))
    run.signal = fmt::format("signal {}, {}", WTERMSIG(*status), strsignal(WTERMSIG(*status)));
  return run;
}

}  // namespace clcompare
