#pragma once

#include "clcompare/result/trace.hpp"
#include "trace/events.hpp"
#include "trace/process_watch.hpp"

namespace clcompare {

/// Adds up a program's own time by the two calls between which it lies. The events of all processes
/// must come in the order of their calls.
class GapCounter {
 public:
  explicit GapCounter(const std::vector<WatchSample>& samples);

  void add(const ProcessLog& log, const Event& event);

  /// The costliest first.
  std::vector<HostGap> finish(const Trace& trace);

 private:
  /// A call's origin if it is one of the sample, and in any case its function.
  using End = std::pair<const CallOrigin*, const char*>;
  struct Total {
    std::int64_t count = 0;
    double seconds = 0;
  };

  double asleep_s(const Span& span) const;

  std::vector<std::pair<double, double>> asleep_until_;  ///< a time, and the sleep up to it
  std::map<std::pair<End, End>, Total> totals_;
  End first_{};
  End last_{};
  std::int64_t last_weight_ = 0;
  double last_end_s_ = 0;
  double elsewhere_s_ = 0;  ///< since then, in the layer and in calls that have no record
};

}  // namespace clcompare
