#include "trace/durations.hpp"

#include <bit>

#include "clcompare/core/statistics.hpp"

namespace clcompare {
namespace {

struct TimedCommands {
  std::vector<double> all_s;
  std::int64_t drawn = 0;
  double drawn_s = 0;
};

}  // namespace

DurationKey duration_key(const layer::Record& record) {
  const bool is_launch = record.action == layer::Action::launch;
  return {record.action, record.device, is_launch ? record.subject : std::bit_width(record.amount)};
}

std::map<DurationKey, Durations> read_durations(const ProcessLog& log) {
  std::map<DurationKey, TimedCommands> kinds;
  RecordReader reader(log);
  while (const layer::Record* record = reader.next()) {
    if ((record->flags & layer::flag::timed) == 0) continue;
    TimedCommands& timed = kinds[duration_key(*record)];
    timed.all_s.push_back(1e-9 * record->device_ns);
    if ((record->flags & layer::flag::sampled) == 0) continue;
    ++timed.drawn;
    timed.drawn_s += timed.all_s.back();
  }
  // A mean adds up to the right total, unless a few cold or disturbed commands make it.
  constexpr std::int64_t enough_for_a_mean = 16;
  std::map<DurationKey, Durations> durations;
  for (auto& [key, timed] : kinds) {
    Durations& found = durations[key] = {.timed = std::ssize(timed.all_s)};
    found.untimed_s = found.median_s = median(std::move(timed.all_s));
    if (timed.drawn >= enough_for_a_mean) found.untimed_s = timed.drawn_s / timed.drawn;
  }
  return durations;
}

}  // namespace clcompare
