#pragma once

#include <chrono>

namespace clcompare {

/// The host's monotonic clock, from the moment of construction.
class Stopwatch {
 public:
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <typename Action>
double seconds_taken(Action&& action) {
  const Stopwatch watch;
  action();
  return watch.elapsed_s();
}

}  // namespace clcompare
