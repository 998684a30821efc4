#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace clcompare {

std::string cpu_name();
std::string operating_system();

/// What sets the CPU's clock, such as "performance". Empty if the system does not say.
std::string cpu_governor();

/// The level 3 cache that one core sees, or 0.
std::int64_t host_cache_bytes();

/// The logical CPUs that this process may run on.
std::vector<int> allowed_cpus();

/// One of those for each core that they belong to. A core may have two or more.
std::vector<int> first_cpu_of_each_core();

/// A container's limit on processor time, in CPUs, if it is below the allowed CPUs.
std::optional<double> cpu_quota();

/// How many threads can be busy at once: one for each allowed CPU, or as many as the quota covers
/// in full. More would use it up early, and then all be stopped until its next period.
int usable_cpus();

/// Gives the calling thread back the CPUs that the program was started with.
void undo_pinning_by_libraries();

/// The machine's memory, or less under a container's or a shell's limit.
std::int64_t usable_memory_bytes();

/// The command that starts this very program again, through CLCOMPARE_EMULATOR if that is set.
std::vector<std::string> own_command(const std::string& argument);

/// Where a library of our own lies: beside the program in a build folder, else where it is
/// installed.
std::filesystem::path own_library(const std::string& file_name);

/// An environment variable's value; empty if it is not set.
std::string environment_value(const std::string& name);

}  // namespace clcompare
