#include "trace/timeline.hpp"

#include <cmath>

#include <fmt/core.h>

#include "clcompare/result/json.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t tracks_for_queue = 256;  // and the first so many are the threads'

std::string command_name(const ProcessLog& log, const Event& event) {
  if (event.maps_in_place) return event.is(layer::Action::upload) ? "unmap" : "map";
  if (event.is(layer::Action::probe)) return "clcompare reads a buffer";
  if (event.is(layer::Action::other_command)) return "command";
  if (event.is(layer::Action::upload)) return "copy to the device";
  if (event.is(layer::Action::readback)) return "readback";
  if (event.is(layer::Action::device_copy)) return "copy on the device";
  const auto kind = log.kinds.find(event.record.subject);
  return kind == log.kinds.end() ? "kernel" : kind->second.kernel.data();
}

std::string call_name(const ProcessLog& log, const Event& event) {
  if (event.is(layer::Action::own_work)) return "clcompare captures a launch";
  if (event.is(layer::Action::probe)) return "clcompare compares an upload";
  return log.header.tallies.at(event.record.function).name.data();
}

}  // namespace

void Timeline::name_track(const ProcessLog& log, std::int64_t track, const std::string& name) {
  if (!named_tracks_.emplace(log.header.process, track).second) return;
  text_ +=
      fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}},)"
                  "\n",
                  log.header.process, track, dump(name));
}

void Timeline::add_slice(const ProcessLog& log, std::int64_t track, const std::string& name,
                         const Span& span, const std::string& details) {
  if (++slices_ > most_slices) return;
  // Perfetto drops a slice that overlaps its neighbour by 1 ns. So both ends are rounded alike, and
  // 1 ns is left for its own rounding.
  const double begin_ns = std::round(1e9 * span.begin_s);
  const double length_ns = std::max(0.0, std::round(1e9 * span.end_s) - begin_ns - 1);
  text_ += fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}{}}},)"
                       "\n",
                       dump(name), log.header.process, track, 1e-3 * begin_ns, 1e-3 * length_ns,
                       details.empty() ? "" : R"(,"args":{)" + details + "}");
}

/// Slices of one track must not overlap, so commands that run at once get tracks side by side.
std::int64_t Timeline::track_of_command(const ProcessLog& log, const Event& event,
                                        const Span& span) {
  const std::int64_t first = tracks_for_queue * (1 + event.record.queue);
  std::int64_t track = first;
  while (track + 1 < first + tracks_for_queue &&
         track_ends_s_[{log.header.process, track}] > span.begin_s)
    ++track;
  track_ends_s_[{log.header.process, track}] = span.end_s;
  name_track(
      log, track,
      fmt::format("{}, queue {}", log.device(event.record.device).id, event.record.queue + 1));
  return track;
}

void Timeline::add_loading(const ProcessLog& log, const Span& span) {
  name_track(log, 1, "thread 1");
  add_slice(log, 1, "loading the drivers", span);
}

void Timeline::add(const ProcessLog& log, const Event& event) {
  const layer::Record& record = event.record;
  if (is_cut_short() || (event.call.seconds() == 0 && event.is(layer::Action::other))) return;
  name_track(log, record.thread, fmt::format("thread {}", record.thread));
  add_slice(log, record.thread, call_name(log, event), event.call,
            event.has(layer::flag::failed) ? R"("failed":true)" : "");
  if (event.running.seconds() > 0) add_command(log, event);
  if (const auto& overrun = event.overrun) {
    add_slice(log, track_of_command(log, event, overrun->span),
              overrun->is_of_this_kernel ? command_name(log, event) : "kernels that were not timed",
              overrun->span, R"("estimated":true)");
  }
}

void Timeline::add_command(const ProcessLog& log, const Event& event) {
  const double begin_s = (event.compiling.seconds() > 0 ? event.compiling : event.running).begin_s;
  const std::int64_t track = track_of_command(log, event, {begin_s, event.running.end_s});
  if (event.compiling.seconds() > 0) add_slice(log, track, "the driver compiles", event.compiling);
  add_slice(
      log, track, command_name(log, event), event.running,
      fmt::format(
          R"("{}":{}{})", event.is(layer::Action::launch) ? "work_items" : "bytes",
          event.record.amount,
          event.has(layer::flag::timed | layer::flag::blocking) ? "" : R"(,"estimated":true)"));
}

std::string Timeline::finish() {
  if (!text_.empty()) text_.erase(text_.size() - 2, 1);  // the last comma
  text_.insert(0, "{\"traceEvents\":[\n");
  return std::move(text_ += "]}\n");
}

}  // namespace clcompare
