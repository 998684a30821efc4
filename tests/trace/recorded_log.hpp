#pragma once

#include <cmath>

#include "clcompare/core/files.hpp"
#include "trace/summary.hpp"

namespace clcompare {

/// A log as the layer writes it, of one process with one GPU and the kernels "light" and "rare".
class RecordedLog {
 public:
  static constexpr std::uint32_t light = 1;
  static constexpr std::uint32_t rare = 2;

  layer::Record& call(layer::Action action, double begin_s, double end_s) {
    return records_.emplace_back(
        layer::Record{.action = action, .thread = 1, .begin_ns = ns(begin_s), .end_ns = ns(end_s)});
  }

  /// One that was not timed.
  layer::Record& launch(std::uint32_t kernel, double at_s) {
    layer::Record& record = call(layer::Action::launch, at_s, at_s + 1e-6);
    record.subject = kernel;
    return record;
  }

  layer::Record& launch(std::uint32_t kernel, double at_s, const Span& running) {
    layer::Record& record = launch(kernel, at_s);
    record.flags = layer::flag::timed | layer::flag::sampled;
    record.start_ns = ns(running.begin_s);
    record.device_ns = 1e9 * running.seconds();
    return record;
  }

  Trace summary(double wall_s, std::vector<WatchSample> samples = {},
                Timeline* timeline = nullptr) const {
    const TemporaryFolder folder;
    ProcessLog log{.calls = folder.path() / "1.calls",
                   .header = {.records = std::ssize(records_)},
                   .devices = {{.id = "gpu0", .type = DeviceType::gpu}},
                   .kinds = {{light, {.kernel = {"light"}}}, {rare, {.kernel = {"rare"}}}}};
    std::string bytes(layer::header_bytes, '\0');
    for (const layer::Record& record : records_)
      bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
    write_file_atomically(log.calls, bytes);
    return summarise({log}, {.end_ns = ns(wall_s)}, std::move(samples), timeline).trace;
  }

 private:
  static std::int64_t ns(double seconds) { return std::llround(1e9 * seconds); }

  std::deque<layer::Record> records_;
};

}  // namespace clcompare
