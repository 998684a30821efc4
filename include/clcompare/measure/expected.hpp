#pragma once

#include <filesystem>
#include <optional>

#include "clcompare/measure/difference.hpp"

namespace clcompare {

/// Compares one of an instance's outputs with what was expected. `inputs` are its fills.
BufferDifference output_difference(const Instance& instance, const Buffer& buffer,
                                   const Arrays& inputs, std::span<const std::byte> got,
                                   std::span<const std::byte> expected);

/// Nothing restores an `in` buffer, so runs after one that changed it would do other work.
std::string describe_changed_input(const Buffer& buffer);

/// Whether the job gives an `expect` file for each of its outputs.
bool expects_every_output(const Instance& instance);

/// Judges each output by its `expect` file, else by its copy in `folder`, else not at all.
/// Messages name `origin` as what made the copies. `inputs` must outlive the reference.
Reference reference_from_files(const Instance& instance, const Arrays& inputs,
                               const std::optional<std::filesystem::path>& folder,
                               const std::string& origin);

/// Writes each output as FOLDER/<buffer>.npy.
void save_outputs(const Instance& instance, const Arrays& outputs,
                  const std::filesystem::path& folder);

/// Reads one of those.
std::vector<std::byte> load_output(const Buffer& buffer, const std::filesystem::path& folder);

/// Tries the check itself. Says why wrong code would match these outputs too, and what to do about
/// it, or is empty if the check can fail.
std::string weakness_of_check(const Instance& instance, const Arrays& expected);

/// The same for the outputs that reference_from_files would read. Each must have a file.
std::string weakness_of_check(const Instance& instance,
                              const std::optional<std::filesystem::path>& folder);

/// Compares two folders that save_outputs wrote.
Mismatch compare_saved_outputs(const Instance& instance, const std::filesystem::path& got,
                               const std::filesystem::path& expected);

/// Describes the NaN in the folder `suspect`, if those are all that sets it apart from `other`.
Mismatch blame_nan(const Instance& instance, const std::filesystem::path& suspect,
                   const std::filesystem::path& other);

}  // namespace clcompare
