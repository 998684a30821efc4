#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace clcompare {

std::string cpu_name();
std::string operating_system();

/// The logical CPUs that this process may run on.
std::vector<int> allowed_cpus();

/// How many cores those belong to. A core may have two or more.
int physical_cores();

/// Gives the calling thread back the CPUs that the program was started with.
void undo_pinning_by_libraries();

/// The machine's memory, or less under a container's or a shell's limit.
std::int64_t usable_memory_bytes();

/// Where a library of our own lies: beside the program in a build folder, else where it is
/// installed.
std::filesystem::path own_library(const std::string& file_name);

/// An environment variable's value; empty if it is not set.
std::string environment_value(const std::string& name);

}  // namespace clcompare
