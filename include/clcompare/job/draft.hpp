#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clcompare/job/signature.hpp"

namespace clcompare {

/// Reads a kernel file that has no job yet. `defines` is a comma list such as "TILE=16,REAL=float".
/// Throws an InputError.
Program load_kernel_file(const std::filesystem::path& path, const std::string& defines);

/// The text of a commented job file, to lie beside the program's source. Types come from the
/// signatures; the rest is guessed from the kernels' text. Throws an InputError if no job could
/// launch any of the kernels.
std::string draft_job(const Program& program, const std::vector<Signature>& signatures);

}  // namespace clcompare
