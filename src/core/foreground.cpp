#include "clcompare/core/foreground.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "clcompare/core/errors.hpp"
#include "core/group_witness.hpp"
#include "core/spawning.hpp"

namespace clcompare {
namespace {

constexpr int tick_ms = 50;

/// `timeout` signals its child, and then the child's group.
constexpr double time_to_reach_group_s = 0.1;

/// Signals within this time are one request: a wrapper passes on the Ctrl-C that we got too.
constexpr double one_request_s = 0.5;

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
    signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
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
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (program.streams.at(stream) >= 0)
      posix_spawn_file_actions_adddup2(&actions, program.streams.at(stream), stream);
  }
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

/// Reaps all that have ended. Gives the status of `pid`, if that is among them.
std::optional<int> reap(pid_t pid) {
  std::optional<int> found;
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == pid) found = status;
  }
  return found;
}

/// A running program, which is brought to its end when that is asked for. A shell script may die
/// at once, and leave us the process that has work to save, so those are waited for too.
class Supervisor {
 public:
  explicit Supervisor(const ForegroundProgram& program)
      : program_(program),
        listener_(program.watched),
        inherited_(our_children()),
        run_{.start_ns = steady_ns()},
        pid_(spawn_in_foreground(program, listener_.first_mask)) {
    run_.process = pid_;
  }

  ForegroundRun wait_for_end() {
    for (listen(); !status_ || (!requests_.empty() && !processes().empty()); listen()) {
      follow_stop_after();
      for (auto& [signal, request] : requests_) pass_on(signal, request);
      if (elapsed_s() >= interrupted_s_ + one_request_s && !std::exchange(kills_next_, true))
        program_.tell("waiting for the program to end. Another Ctrl-C kills it, saved or not");
      if (program_.while_running) program_.while_running();
    }
    run_.left_processes = !orphans_besides(inherited_).empty();
    const bool is_by_signal = WIFSIGNALED(*status_);
    const int signal = WTERMSIG(*status_);
    run_.exit_code = is_by_signal ? 128 + signal : WEXITSTATUS(*status_);
    if (is_by_signal) run_.signal = fmt::format("signal {}, {}", signal, strsignal(signal));
    return run_;
  }

 private:
  /// A signal that each process is to get once.
  struct Request {
    double due_s = 0;
    bool is_from_terminal = false;
    std::set<pid_t> served;
  };

  double elapsed_s() const { return 1e-9 * (steady_ns() - run_.start_ns); }

  /// The program, and what it has left to us, less any daemons.
  std::vector<pid_t> processes() const {
    std::vector<pid_t> found = orphans_besides(inherited_);
    std::erase_if(found, [&](pid_t pid) { return pid == pid_ || getsid(pid) != getsid(0); });
    if (!status_) found.push_back(pid_);
    return found;
  }

  void listen() {
    std::array<pollfd, 2> watched{
        {{listener_.signals, POLLIN, 0}, {listener_.openings, POLLIN, 0}}};
    poll(watched.data(), watched.size(), tick_ms);
    run_.end_ns = steady_ns();
    if (watched[1].revents != 0 && read_openings(listener_.openings))
      run_.openings_ns.push_back(run_.end_ns);
    take_signals();
    if (const auto status = reap(pid_)) status_ = status;
    if (status_) take_signals();  // the Ctrl-C that has just ended it
  }

  void take_signals() {
    for (signalfd_siginfo received{}; read(listener_.signals, &received, sizeof received) > 0;) {
      const int signal = static_cast<int>(received.ssi_signo);
      if (signal == SIGCHLD) continue;
      run_.was_interrupted = true;
      if (signal != SIGHUP && kills_next_) {
        kill_all();
        continue;
      }
      if (signal != SIGHUP) interrupted_s_ = std::min(interrupted_s_, elapsed_s());
      requests_.try_emplace(signal, Request{elapsed_s() + time_to_reach_group_s,
                                            signal == SIGINT && received.ssi_code == SI_KERNEL});
    }
  }

  void pass_on(int signal, Request& request) const {
    if (elapsed_s() < request.due_s) return;
    const bool has_reached_group = request.is_from_terminal || witness_.has_received(signal);
    for (const pid_t pid : processes()) {
      if (request.served.insert(pid).second && !(has_reached_group && getpgid(pid) == getpgrp()))
        kill(pid, signal);
    }
  }

  void follow_stop_after() {
    const double overdue_s = elapsed_s() - program_.stop_after_s.value_or(never_s);
    if (overdue_s < 0 || run_.was_interrupted) return;
    run_.was_stopped = true;
    requests_.try_emplace(SIGTERM);
    if (overdue_s >= one_request_s && !std::exchange(has_told_grace_, true)) {
      program_.tell(
          fmt::format("the program was sent SIGTERM, and is killed unless it ends within {:g} s",
                      program_.stop_grace_s));
    }
    if (overdue_s >= program_.stop_grace_s) kill_all();
  }

  void kill_all() {
    if (std::exchange(run_.was_killed, true)) return;
    program_.tell("killing the program");
    requests_.try_emplace(SIGKILL);
  }

  const ForegroundProgram& program_;
  Listener listener_;
  GroupWitness witness_;
  std::vector<pid_t> inherited_;
  ForegroundRun run_;
  pid_t pid_;
  std::optional<int> status_;
  std::map<int, Request> requests_;
  double interrupted_s_ = never_s;
  bool kills_next_ = false;
  bool has_told_grace_ = false;
};

}  // namespace

ForegroundRun run_in_foreground(const ForegroundProgram& program) {
  return Supervisor(program).wait_for_end();
}

}  // namespace clcompare
