#pragma once

#include <filesystem>
#include <functional>

#include "clcompare/plan/roofs.hpp"
#include "clcompare/result/result.hpp"

namespace clcompare {

/// The roofs that earlier runs have measured on this machine, each device's as a result file. A
/// file that cannot be read or written is only missed.
class KeptRoofs {
 public:
  /// Keeps nothing.
  KeptRoofs() = default;

  /// Below `folder`, for the version and the machine of `run`. An empty folder keeps nothing.
  KeptRoofs(std::filesystem::path folder, const Result& run);

  /// Calls `measure`, which gives `device` new roofs, and keeps those.
  void renew(const Device& device, bool quick, const std::function<void()>& measure) const;

  /// Gives `device` the roofs of every run, if they are kept and a short probe agrees with them.
  void adopt(Bench& bench, Device& device, bool quick) const;

  /// As add_roofs, but takes what is kept beside the device's roofs, and keeps what it measures.
  void add(Bench& bench, Device& device, const RoofRequest& request) const;

 private:
  struct Entry;
  std::filesystem::path file_of(const Device& device, bool quick, bool is_busy) const;
  std::vector<Entry> entries_of(const Device& device) const;

  std::filesystem::path folder_;
  std::string version_;
  Machine machine_;
};

}  // namespace clcompare
