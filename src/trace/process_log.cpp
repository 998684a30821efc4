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

std::map<std::uint64_t, std::vector<StackEntry>> read_stacks(const fs::path& path) {
  std::map<std::uint64_t, std::vector<StackEntry>> stacks;
  std::ifstream file(path, std::ios::binary);
  std::uint64_t stack = 0;
  for (StackEntry entry; file >> entry.address_or_line && file.get() == 0 &&
                         std::getline(file, entry.function, '\0') &&
                         std::getline(file, entry.file, '\0') && !file.eof();) {
    if (entry.file.empty()) {
      stack = entry.address_or_line;
    } else {
      stacks[stack].push_back(entry);
    }
  }
  return stacks;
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
      log.stacks = read_stacks(beside("stacks"));
    }
  }
  return logs;
}

const layer::Record* RecordReader::next_of_any_action() {
  if (place_ == block_.size()) {
    block_ =
        read_notes<layer::Record>(log_->calls, layer::header_bytes + read_ * sizeof(layer::Record),
                                  std::min(records_in_block, log_->header.records - read_));
    read_ += std::ssize(block_);
    place_ = 0;
  }
  return block_.empty() ? nullptr : &block_[place_++];
}

const layer::Record* RecordReader::next() {
  while (const layer::Record* record = next_of_any_action()) {
    // A kill can come between making room for a record and writing it.
    if (record->action == layer::Action::none) continue;
    if (record->action != layer::Action::site) {
      const auto site = next_sites_.extract(record->thread);
      site_ = site ? std::optional(site.mapped()) : std::nullopt;
      return record;
    }
    if ((record->flags & layer::flag::failed) != 0) failure_sites_.push_back(*record);
    if (record->thread != 0) next_sites_[record->thread] = *record;
  }
  return nullptr;
}

std::vector<std::int64_t> used_dimensions(const std::array<std::int64_t, 3>& range) {
  return {range.begin(), std::ranges::find(range, 0)};
}

}  // namespace clcompare
