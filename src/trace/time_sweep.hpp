#pragma once

#include <queue>

#include "clcompare/result/trace.hpp"
#include "trace/events.hpp"
#include "trace/process_watch.hpp"

namespace clcompare {

/// Gives each moment of the wall time to one activity. Events must come about in the order of their
/// calls, so that only those that are still going on are held.
class TimeSweep {
 public:
  /// Where the time of a launch goes.
  struct Account {
    std::string device;
    double total_s = 0;
  };

  TimeSweep(double wall_s, std::vector<WatchSample> samples);

  /// `account` is for a launch, and must last until the end. It may be null.
  void add(const Event& event, Account* account);
  void add(double TimeSplit::*activity, const Span& span, Account* account = nullptr);

  /// Sets the trace's `split`, `asleep_s` and `overview`.
  void finish(Trace& trace);

 private:
  struct Edge {
    double time_s;
    Account* account;
    std::uint8_t activity;
    std::int8_t change;
    bool operator>(const Edge& other) const { return time_s > other.time_s; }
  };

  void sweep_to(double time_s);
  void credit_until(double time_s);
  void credit_launches(double seconds);
  void count_samples(double until_s, bool is_own_code);

  double wall_s_;
  double swept_s_ = 0;
  std::size_t stretch_ = 0;
  std::priority_queue<Edge, std::deque<Edge>, std::greater<>> edges_;
  std::array<std::int64_t, activities.size()> going_on_{};
  std::vector<TimeSplit> overview_;
  std::vector<Account*> running_;  ///< one entry for each launch

  std::vector<WatchSample> samples_;
  std::size_t next_sample_ = 0;
  double sampled_s_ = 0;  ///< of the program's own code
  double sampled_asleep_s_ = 0;
};

}  // namespace clcompare
