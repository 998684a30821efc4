#include "clcompare/core/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <vector>

#include "clcompare/core/host.hpp"
#include "clcompare/core/text.hpp"

namespace clcompare {
namespace {

/// The folders of the process's group and of all above it, since each one's limit binds. Version 2
/// has one tree, and version 1 has one for each controller.
std::vector<std::filesystem::path> binding_groups(const ControlGroups& groups,
                                                  const std::string& controller) {
  std::vector<std::filesystem::path> folders{groups.folder, groups.folder / controller};
  for (const std::string& line : split(groups.membership, '\n')) {
    // "4:cpu,cpuacct:/docker/1f2e" in version 1, and "0::/user.slice" in version 2.
    const auto first = line.find(':');
    const auto second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), controller) == 0)
      continue;
    auto folder = controllers.empty() ? groups.folder : groups.folder / controller;
    for (const auto& part : std::filesystem::path(line.substr(second + 1)).relative_path())
      folders.push_back(folder /= part);
  }
  return folders;
}

template <typename Number>
void lower_to(std::optional<Number>& least, Number limit) {
  if (limit > 0) least = std::min(least.value_or(limit), limit);
}

}  // namespace

ControlGroups own_control_groups() {
  const std::string folder = environment_value("CLCOMPARE_CGROUP_FOLDER");
  std::ifstream membership("/proc/self/cgroup");
  return {folder.empty() ? "/sys/fs/cgroup" : folder,
          std::string(std::istreambuf_iterator<char>(membership), {})};
}

// With no limit, version 2 writes "max", and version 1 writes -1 or a huge number.

std::optional<double> cpu_limit(const ControlGroups& groups) {
  std::optional<double> least;
  for (const auto& folder : binding_groups(groups, "cpu")) {
    double quota = 0;
    double period = 0;
    const bool is_read = (std::ifstream(folder / "cpu.max") >> quota >> period) ||
                         ((std::ifstream(folder / "cpu.cfs_quota_us") >> quota) &&
                          (std::ifstream(folder / "cpu.cfs_period_us") >> period));
    if (is_read && period > 0) lower_to(least, quota / period);
  }
  return least;
}

std::optional<std::int64_t> memory_limit_bytes(const ControlGroups& groups) {
  std::optional<std::int64_t> least;
  for (const auto& folder : binding_groups(groups, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::int64_t limit = 0; std::ifstream(folder / file) >> limit) lower_to(least, limit);
    }
  }
  return least;
}

}  // namespace clcompare
