#pragma once

#include <set>

#include "trace/events.hpp"

namespace clcompare {

/// Writes Trace Event JSON: a track for each thread's calls, and one for each queue's commands.
class Timeline {
 public:
  static constexpr std::int64_t most_slices = 500'000;

  void add(const ProcessLog& log, const Event& event);
  void add_loading(const ProcessLog& log, const Span& span);

  bool is_cut_short() const { return slices_ > most_slices; }
  std::string finish();

 private:
  void add_command(const ProcessLog& log, const Event& event);
  void add_slice(const ProcessLog& log, std::int64_t track, const std::string& name,
                 const Span& span, const std::string& details = "");
  void name_track(const ProcessLog& log, std::int64_t track, const std::string& name);
  std::int64_t track_of_command(const ProcessLog& log, const Event& event, const Span& span);

  std::string text_;
  std::int64_t slices_ = 0;
  std::set<std::pair<std::int64_t, std::int64_t>> named_tracks_;
  std::map<std::pair<std::int64_t, std::int64_t>, double> track_ends_s_;
};

}  // namespace clcompare
