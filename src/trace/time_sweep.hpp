#pragma once

#include <queue>

#include "clcompare/result/trace.hpp"
#include "trace/events.hpp"

namespace clcompare {

/// Gives each moment of the wall time to one activity. Events must come about in the order of their
/// calls, so that only those that are still going on are held.
class TimeSweep {
 public:
  explicit TimeSweep(double wall_s);

  void add(const Event& event);
  void add(double TimeSplit::*activity, const Span& span);

  /// Sets the trace's `split` and `overview`.
  void finish(Trace& trace);

 private:
  struct Edge {
    double time_s;
    std::uint8_t activity;
    std::int8_t change;
    bool operator>(const Edge& other) const { return time_s > other.time_s; }
  };

  void sweep_to(double time_s);
  void credit_until(double time_s);

  double wall_s_;
  double swept_s_ = 0;
  std::size_t stretch_ = 0;
  std::priority_queue<Edge, std::deque<Edge>, std::greater<>> edges_;
  std::array<std::int64_t, activities.size()> going_on_{};
  std::vector<TimeSplit> overview_;
};

}  // namespace clcompare
