#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <thread>
#include <vector>

namespace clcompare {

struct WatchSample {
  double time_s = 0;        ///< since the program was started
  double period_s = 0;      ///< that it stands for
  bool is_running = false;  ///< some thread was running, ready to run, or waiting for a disk
};

/// What is seen of a program from outside.
struct Watched {
  std::vector<WatchSample> samples;
  std::set<std::filesystem::path> loaders;  ///< of OpenCL, in processes that were told of the layer
  bool has_cleared_environment = false;     ///< a process with a loader was not
};

/// Looks at all descendants of this process now and then, for a hundredth of one core.
class ProcessWatch {
 public:
  ProcessWatch();

  /// `start_ns` is when the program was started.
  Watched finish(std::int64_t start_ns);

 private:
  void watch(const std::stop_token& stop);

  std::int64_t first_ns_;
  Watched watched_;
  std::jthread thread_;
};

}  // namespace clcompare
