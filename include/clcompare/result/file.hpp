#pragma once

#include <filesystem>
#include <string>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// The text of a result file, as results/result.schema.json describes it.
std::string render_json(const Result& result);

/// Throws an InputError that says whether the file is truncated, not ours, or of a newer format.
Result load_result(const std::filesystem::path& path);

}  // namespace clcompare
