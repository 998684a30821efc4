#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/core/child_process.hpp"

namespace clcompare {

/// A program that gets our standard input and output, as if a shell had started it.
struct ForegroundProgram {
  std::vector<std::string> words;
  EnvironmentChanges environment;
  bool prints_to_standard_error = false;
  std::optional<double> stop_after_s;
  std::filesystem::path watched;  ///< a file or a folder, of which each opening is noted
  double stop_grace_s = 60;       ///< from `stop_after_s` to the kill, since nobody may be watching
  std::function<void(const std::string&)> tell;  ///< takes messages for the user
  std::function<void()> while_running;     ///< is called some twenty times a second, if it is set
  std::array<int, 3> streams{-1, -1, -1};  ///< descriptors to take the place of our standard ones
};

/// Stamps are those of std::chrono::steady_clock.
struct ForegroundRun {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  int exit_code = 0;   ///< as a shell gives it
  std::string signal;  ///< in words, if one ended it
  bool was_interrupted = false;
  bool was_stopped = false;  ///< for `stop_after_s`
  bool was_killed = false;   ///< by us
  bool left_processes = false;
  std::vector<std::int64_t> openings_ns;
  std::int64_t process = 0;
};

/// Waits for the program's end. Ctrl-C, SIGTERM and a closed terminal reach the program once, and
/// it may take its time over them, as may the processes that it leaves. A further Ctrl-C or SIGTERM
/// kills them. Throws an InputError if it cannot be started.
ForegroundRun run_in_foreground(const ForegroundProgram& program);

}  // namespace clcompare
