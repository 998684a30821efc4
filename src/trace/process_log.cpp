#include "trace/process_log.hpp"

#include <algorithm>

#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t records_in_block = 256;

Device as_device(const layer::DeviceNote& note) {
  // A CPU comes first because Oclgrind, which runs on one, claims every type.
  const DeviceType other_type = note.is_gpu ? DeviceType::gpu : DeviceType::accelerator;
  return {.name = std::string(trim(note.name.data())),
          .platform = std::string(trim(note.platform.data())),
          .driver = std::string(trim(note.driver.data())),
          .type = note.is_cpu ? DeviceType::cpu : other_type,
          .compute_units = note.compute_units,
          .shares_host_memory = note.shares_host_memory};
}

}  // namespace

const Device& ProcessLog::device(std::uint8_t number) const {
  static const Device unknown;
  return number < devices.size() ? devices[number] : unknown;
}

std::vector<ProcessLog> read_logs(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths);
  std::vector<ProcessLog> logs;
  for (const fs::path& path : paths) {
    if (path.extension() != ".calls") continue;
    const auto beside = [&](const char* ending) {
      return fs::path(path).replace_extension(ending);
    };
    for (const auto& header : read_notes<layer::Header>(path, 0, 1)) {
      ProcessLog& log = logs.emplace_back(ProcessLog{path, header});
      for (const auto& note : read_notes<layer::DeviceNote>(beside("devices"))) {
        log.devices.push_back(as_device(note));
        log.drivers.emplace_back(note.library.data());
      }
      for (const auto& kind : read_notes<layer::KindNote>(beside("kinds")))
        log.kinds[kind.number] = kind;
      const auto letters = read_notes<char>(beside("build-log"));
      log.build_log.assign(letters.begin(), letters.end());
    }
  }
  return logs;
}

const layer::Record* RecordReader::next() {
  if (place_ == block_.size()) {
    block_ =
        read_notes<layer::Record>(log_->calls, layer::header_bytes + read_ * sizeof(layer::Record),
                                  std::min(records_in_block, log_->header.records - read_));
    read_ += std::ssize(block_);
    place_ = 0;
  }
  if (block_.empty()) return nullptr;
  const layer::Record& record = block_[place_++];
  // A kill can come between making room for a record and writing it.
  return record.action == layer::Action::none ? next() : &record;
}

std::vector<std::int64_t> used_dimensions(const std::array<std::int64_t, 3>& range) {
  return {range.begin(), std::ranges::find(range, 0)};
}

}  // namespace clcompare
