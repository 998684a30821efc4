#include "clcompare/core/child_process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/stopwatch.hpp"
#include "core/spawning.hpp"

namespace clcompare {
namespace {

constexpr std::size_t kept_output_bytes = 16384;
constexpr int poll_interval_ms = 250;

volatile std::sig_atomic_t interrupted = 0;

/// Appends one block of what is waiting. False once the other end is closed.
bool read_block(int descriptor, std::string& text) {
  std::array<char, 65536> block;
  const auto count = read(descriptor, block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const EnvironmentChanges& environment, Group group)
    : group_(group) {
  std::array<int, 2> channel{};
  std::array<int, 2> output{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) != 0 ||
      pipe2(output.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + arguments.at(0));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel[1], channel_descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (group == Group::own) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const auto entries = changed_environment(environment);
  const int error =
      posix_spawnp(&pid_, arguments.at(0).c_str(), &actions, &attributes,
                   null_terminated(arguments).data(), null_terminated(entries).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(channel[1]);
  close(output[1]);
  if (error != 0) {
    close(channel[0]);
    close(output[0]);
    throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
  }
  channel_ = channel[0];
  output_pipe_ = output[0];
  fcntl(output_pipe_, F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
  kill_and_reap();
  close(channel_);
  if (output_pipe_ >= 0) close(output_pipe_);
}

void ChildProcess::send_line(std::string_view line) const {
  const std::string message = std::string(line) + '\n';
  for (std::size_t sent = 0; sent < message.size();) {
    const auto count = send(channel_, &message[sent], message.size() - sent, MSG_NOSIGNAL);
    if (count < 0) return;  // The program has ended, which receive_line will report.
    sent += count;
  }
}

void ChildProcess::pause() const {
  if (!wait_status_) ::kill(pid_, SIGSTOP);
}

void ChildProcess::resume() const {
  if (!wait_status_) ::kill(pid_, SIGCONT);
}

ChildProcess::Received ChildProcess::receive_line(double timeout_s) {
  const Stopwatch watch;
  bool open = true;
  while (true) {
    if (interrupted != 0) throw Interrupted();
    if (const auto end = unread_.find('\n'); end != std::string::npos) {
      Received received{Outcome::line, unread_.substr(0, end)};
      unread_.erase(0, end + 1);
      return received;
    }
    if (wait_status_) return {Outcome::ended, ""};
    if (watch.elapsed_s() > timeout_s) return {Outcome::timed_out, ""};

    std::array<pollfd, 2> watched{{{open ? channel_ : -1, POLLIN, 0}, {output_pipe_, POLLIN, 0}}};
    poll(watched.data(), watched.size(), open ? poll_interval_ms : 1);
    if (watched[1].revents != 0) collect_output();
    if (watched[0].revents != 0) {
      open = read_block(channel_, unread_);
    } else if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) {
      wait_status_ = status;
      if (group_ == Group::own) ::kill(-pid_, SIGKILL);
      // It may have sent its last line, and ended, since the poll.
      while (open && poll(watched.data(), 1, 0) > 0) open = read_block(channel_, unread_);
    }
  }
}

std::string ChildProcess::take_output() {
  collect_output();
  return std::exchange(output_, "");
}

bool ChildProcess::succeeded() const { return wait_status_ == 0; }

std::string ChildProcess::describe_ending() const {
  const int status = wait_status_.value();
  if (WIFSIGNALED(status)) {
    return fmt::format("signal {}, {}", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return fmt::format("exit code {}", WEXITSTATUS(status));
}

void ChildProcess::collect_output() {
  if (output_pipe_ >= 0 && !read_block(output_pipe_, output_)) {
    close(std::exchange(output_pipe_, -1));
  }
  output_.resize(std::min(output_.size(), kept_output_bytes));
}

void ChildProcess::kill() const {
  // A driver can hang in exit, so the program is not asked to leave by itself.
  if (!wait_status_) ::kill(group_ == Group::own ? -pid_ : pid_, SIGKILL);
}

void ChildProcess::kill_and_reap() {
  if (wait_status_) return;
  kill();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  wait_status_ = status;
}

void turn_interrupts_into_exceptions() {
  const auto note_interrupt = [](int /*signal*/) { interrupted = 1; };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interrupt);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, note_interrupt);
}

void end_with_parent(bool with_group) {
  // No driver handles a real-time signal. LLVM takes over most of the others.
  std::signal(SIGRTMAX, [](int /*signal*/) {
    ::kill(-getpid(), SIGKILL);
    std::_Exit(1);
  });
  prctl(PR_SET_PDEATHSIG, with_group ? SIGRTMAX : SIGKILL);
}

}  // namespace clcompare
