#include "trace/process_log.hpp"

#include <algorithm>
#include <numeric>

#include "clcompare/opencl/drivers.hpp"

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

/// Gives out ids in the order of the drivers' registration. Processes may see different devices, so
/// one is known by its names, and by how many of those names come before it.
class DeviceIds {
 public:
  std::vector<Device> identify(const std::vector<layer::DeviceNote>& notes) {
    std::vector<std::size_t> order(notes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return rank_of(notes[i]); });
    std::vector<Device> devices(notes.size());
    std::map<std::string, int> namesakes;
    for (const std::size_t i : order) {
      Device& device = devices[i] = as_device(notes[i]);
      const std::string names = device.platform + "\n" + device.name;
      std::string& id = ids_[{names, namesakes[names]++}];
      if (id.empty()) id = name_of(device.type) + std::to_string(counts_[device.type]++);
      device.id = id;
    }
    return devices;
  }

 private:
  std::ptrdiff_t rank_of(const layer::DeviceNote& note) const {
    const auto stem = [](const std::string& library) {
      return split(fs::path(library).filename().string(), '.').front();
    };
    return std::ranges::find_if(drivers_,
                                [&](const opencl::Driver& driver) {
                                  return stem(driver.library) == stem(note.library.data());
                                }) -
           drivers_.begin();
  }

  std::vector<opencl::Driver> drivers_ = opencl::registered_drivers();
  std::map<std::pair<std::string, int>, std::string> ids_;
  std::map<DeviceType, int> counts_;
};

}  // namespace

const Device& ProcessLog::device(std::uint8_t number) const {
  static const Device unknown;
  return number < devices.size() ? devices[number] : unknown;
}

std::vector<ProcessLog> read_logs(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths);
  std::vector<ProcessLog> logs;
  DeviceIds ids;
  for (const fs::path& path : paths) {
    if (path.extension() != ".calls") continue;
    const auto beside = [&](const char* ending) {
      return fs::path(path).replace_extension(ending);
    };
    for (const auto& header : read_notes<layer::Header>(path, 0, 1)) {
      logs.push_back(
          {path, header, ids.identify(read_notes<layer::DeviceNote>(beside("devices")))});
      for (const auto& kind : read_notes<layer::KindNote>(beside("kinds")))
        logs.back().kinds[kind.number] = kind;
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
