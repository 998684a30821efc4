#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clcompare {

/// Linux's control groups, through which a container or a scheduler limits a process.
struct ControlGroups {
  std::filesystem::path folder;  ///< where they are mounted
  std::string membership;        ///< the text of /proc/self/cgroup
};

/// This process's, in CLCOMPARE_CGROUP_FOLDER or else /sys/fs/cgroup.
ControlGroups own_control_groups();

/// The limit on processor time, in CPUs: `docker --cpus 1.5` gives 1.5.
std::optional<double> cpu_limit(const ControlGroups& groups);

std::optional<std::int64_t> memory_limit_bytes(const ControlGroups& groups);

}  // namespace clcompare
