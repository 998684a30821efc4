#pragma once

#include <filesystem>
#include <optional>

#include "clcompare/measure/reference.hpp"

namespace clcompare {

/// Compares one output with what was expected, element by element.
Mismatch compare_buffer(const Buffer& buffer, std::span<const std::byte> got,
                        std::span<const std::byte> expected, const Tolerance& tolerance);

/// Nothing restores an `in` buffer, so runs after one that changed it would do other work.
std::string describe_changed_input(const Buffer& buffer);

/// Whether the job gives an `expect` file for each of its outputs.
bool expects_every_output(const Instance& instance);

/// Judges each output by its `expect` file, else by its copy in `folder`, else not at all.
/// Messages name `origin` as what made the copies.
Reference reference_from_files(const Instance& instance,
                               const std::optional<std::filesystem::path>& folder,
                               const std::string& origin);

/// Writes each output as FOLDER/<buffer>.npy.
void save_outputs(const Instance& instance, const Arrays& outputs,
                  const std::filesystem::path& folder);

/// Whether most of a saved output is NaN. Wrong code would match that as well as right code.
bool is_mostly_nan(const Instance& instance, const std::filesystem::path& folder);

/// Compares two folders that save_outputs wrote.
Mismatch compare_saved_outputs(const Instance& instance, const std::filesystem::path& got,
                               const std::filesystem::path& expected);

}  // namespace clcompare
