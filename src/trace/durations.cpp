#include "trace/durations.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "clcompare/core/statistics.hpp"

namespace clcompare {
namespace {

struct TimedCommands {
  std::vector<double> all_s;
  std::vector<double> drawn_s;
};

/// A mean adds up to the right total. It leaves out the rare long commands, which are seen one by
/// one, and is not taken from a few that may be cold or disturbed.
Durations durations_of(TimedCommands timed) {
  constexpr std::size_t enough_for_a_mean = 16;
  Durations found{.timed = std::ssize(timed.all_s), .longest_s = std::ranges::max(timed.all_s)};
  found.untimed_s = found.median_s = median(std::move(timed.all_s));
  auto& drawn_s = timed.drawn_s;
  std::erase_if(drawn_s, [&](double seconds) {
    return seconds > std::max(noticed_launch_s, 4 * found.median_s);
  });
  if (drawn_s.size() >= enough_for_a_mean)
    found.untimed_s = std::reduce(drawn_s.begin(), drawn_s.end()) / drawn_s.size();
  return found;
}

}  // namespace

DurationKey duration_key(const layer::Record& record) {
  const bool is_launch = record.action == layer::Action::launch;
  return {record.action, record.device, is_launch ? record.subject : std::bit_width(record.amount),
          (record.flags & layer::flag::mapped) != 0};
}

std::map<DurationKey, Durations> read_durations(const ProcessLog& log) {
  std::map<DurationKey, TimedCommands> kinds;
  RecordReader reader(log);
  while (const layer::Record* record = reader.next()) {
    if ((record->flags & layer::flag::timed) == 0) continue;
    TimedCommands& timed = kinds[duration_key(*record)];
    timed.all_s.push_back(1e-9 * record->device_ns);
    if ((record->flags & layer::flag::sampled) != 0) timed.drawn_s.push_back(timed.all_s.back());
  }
  std::map<DurationKey, Durations> durations;
  for (auto& [key, timed] : kinds) durations[key] = durations_of(std::move(timed));
  return durations;
}

}  // namespace clcompare
