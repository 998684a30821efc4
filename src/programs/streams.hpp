#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

// The standard streams of a program that runs many times.

namespace clcompare {

/// Closes its descriptor when it goes out of scope.
class Descriptor {
 public:
  Descriptor() = default;
  ~Descriptor() { reset(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  void reset(int number = -1);
  int get() const { return number_; }

 private:
  int number_ = -1;
};

/// Our own standard input, which each run gets from its start. A pipe is read only as far as a run
/// takes it, and kept in a file. A terminal gives nothing.
struct RepeatedInput {
  explicit RepeatedInput(const std::filesystem::path& folder);

  enum class Kind { nothing, file, pipe } kind = Kind::nothing;
  std::int64_t start = 0;  ///< of a file
  Descriptor kept;
  std::int64_t kept_bytes = 0;
  std::int64_t most_bytes = 0;
  bool has_ended = false;
  bool is_too_long = false;
};

/// What one run printed.
struct PrintedText {
  std::vector<std::pair<int, std::string>> held;  ///< not yet shown, with the streams to take it
  bool was_shown = false;                         ///< as it came, since it was too much to hold
  std::string last_errors;
};

void show(PrintedText& printed);

/// Feeds one run its input, and takes its output.
class RunStreams {
 public:
  /// `output` is our stream that may come to show its standard output, or -1 to drop both.
  RunStreams(RepeatedInput& input, int output);

  /// The program's standard input, output and error. -1 stands for our own.
  std::array<int, 3> descriptors() const;

  /// Once the program has ended. Throws an InputError if its input was too long to keep.
  PrintedText finish();

 private:
  void pump(const std::stop_token& stop);
  void read_input();
  void feed_input();
  bool take_output(int stream);

  RepeatedInput& input_;
  int output_;
  std::array<Descriptor, 3> programs_ends_;
  std::array<Descriptor, 3> our_ends_;
  std::int64_t fed_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  PrintedText printed_;
  std::jthread thread_;
};

}  // namespace clcompare
