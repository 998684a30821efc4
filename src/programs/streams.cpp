#include "programs/streams.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clcompare/core/errors.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t most_kept_input_bytes = gibi;
constexpr std::size_t most_held_bytes = mebi;
constexpr std::size_t most_error_bytes = 1024;
constexpr int pump_tick_ms = 20;

using StreamPart = std::array<char, 65536>;

bool write_whole(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

}  // namespace

void Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

RepeatedInput::RepeatedInput(const std::filesystem::path& folder) {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0 || isatty(STDIN_FILENO) != 0) return;
  start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  kind = start >= 0 ? Kind::file : Kind::pipe;
  if (kind != Kind::pipe) return;
  kept.reset(open((folder / "input").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  std::error_code ignored;
  most_bytes = std::min<std::uintmax_t>(most_kept_input_bytes,
                                        std::filesystem::space(folder, ignored).available / 4);
}

void show(PrintedText& printed) {
  for (const auto& [stream, text] : std::exchange(printed.held, {})) write_whole(stream, text);
  printed.was_shown = true;
}

RunStreams::RunStreams(RepeatedInput& input, int output) : input_(input), output_(output) {
  using enum RepeatedInput::Kind;
  if (input.kind == file) lseek(STDIN_FILENO, input.start, SEEK_SET);
  const std::array is_piped{input.kind == pipe, output >= 0, true};
  for (std::size_t stream = 0; stream < is_piped.size(); ++stream) {
    if (!is_piped[stream]) {
      if (stream > 0 || input.kind == nothing)
        programs_ends_[stream].reset(open("/dev/null", O_RDWR | O_CLOEXEC));
      continue;
    }
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw InputError("too many files are open");
    programs_ends_[stream].reset(ends[stream == 0 ? 0 : 1]);
    our_ends_[stream].reset(ends[stream == 0 ? 1 : 0]);
    fcntl(our_ends_[stream].get(), F_SETFL, O_NONBLOCK);
  }
  // Signals are for the thread that waits for the program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::jthread([this](const std::stop_token& stop) { pump(stop); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

std::array<int, 3> RunStreams::descriptors() const {
  return {programs_ends_[0].get(), programs_ends_[1].get(), programs_ends_[2].get()};
}

void RunStreams::read_input() {
  StreamPart part;
  const ssize_t size = read(STDIN_FILENO, part.data(), part.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return;
  input_.is_too_long =
      size > 0 && (input_.kept_bytes + size > input_.most_bytes ||
                   !write_whole(input_.kept.get(), {part.data(), part.data() + size}));
  input_.has_ended = size <= 0 || input_.is_too_long;
  if (!input_.has_ended) input_.kept_bytes += size;
}

void RunStreams::feed_input() {
  StreamPart part;
  const ssize_t size = pread(input_.kept.get(), part.data(), part.size(), fed_bytes_);
  if (size > 0) fed_bytes_ += std::max<ssize_t>(0, write(our_ends_[0].get(), part.data(), size));
}

bool RunStreams::take_output(int stream) {
  StreamPart part;
  const ssize_t size = read(our_ends_.at(stream).get(), part.data(), part.size());
  if (size <= 0) return false;
  const std::string_view text(part.data(), size);
  if (stream == STDERR_FILENO) {
    std::string& errors = printed_.last_errors += text;
    errors.erase(0, errors.size() - std::min(errors.size(), most_error_bytes));
  }
  if (output_ < 0) return true;
  printed_.held.emplace_back(stream == STDOUT_FILENO ? output_ : stream, text);
  if ((held_bytes_ += size) > most_held_bytes) show(printed_);
  return true;
}

void RunStreams::pump(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const bool has_more = fed_bytes_ < input_.kept_bytes;
    if (!has_more && input_.has_ended) our_ends_[0].reset();
    const bool awaits_input = !has_more && our_ends_[0].get() >= 0;
    std::array<pollfd, 4> watched{{{has_more ? our_ends_[0].get() : -1, POLLOUT, 0},
                                   {our_ends_[1].get(), POLLIN, 0},
                                   {our_ends_[2].get(), POLLIN, 0},
                                   {awaits_input ? STDIN_FILENO : -1, POLLIN, 0}}};
    poll(watched.data(), watched.size(), pump_tick_ms);
    if (watched[0].revents != 0) feed_input();
    if (watched[3].revents != 0) read_input();
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      if (watched.at(stream).revents != 0) take_output(stream);
    }
  }
}

PrintedText RunStreams::finish() {
  thread_.request_stop();
  thread_.join();
  constexpr int parts_in_full_pipe = 16;  // A process that the program left may print for ever.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    for (int part = 0; part < parts_in_full_pipe && take_output(stream);) ++part;
  }
  if (input_.is_too_long) {
    throw InputError("each run must get the same input, and this pipe gives more than the " +
                     format_bytes(input_.most_bytes) +
                     " that can be kept. Save it as a file, and use `< FILE`");
  }
  return std::move(printed_);
}

}  // namespace clcompare
