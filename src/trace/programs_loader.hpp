#pragma once

#include <filesystem>

#include "clcompare/core/child_process.hpp"

namespace clcompare {

inline constexpr const char* loader_name = "libOpenCL.so.1";

/// The OpenCL loader that a command would get, or nothing if the machine has none. A program can
/// name a folder for its own, so this asks of each program among the words, as in `time ./scan`.
std::filesystem::path loader_of_command(const std::vector<std::string>& words,
                                        const EnvironmentChanges& environment = {});

}  // namespace clcompare
