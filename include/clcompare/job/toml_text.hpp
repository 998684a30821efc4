#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/job/structs.hpp"

// Pieces of a job file.

namespace clcompare {

/// A struct as a job's [structs] table has it.
struct StructDeclaration {
  std::string name;
  std::vector<std::string> fields;
};

std::string toml_string(std::string_view text);
std::string toml_list(const std::vector<std::string>& texts);

/// One line, with any comment in a column.
std::string toml_line(const std::string& setting, const std::string& comment = "");

/// A [structs] table for each, less those whose name has come before.
std::string struct_tables(const std::vector<StructDeclaration>& structs);

/// The layout of the last of them. Empty if there is none, or it is beyond the limits of a job.
std::optional<StructType> layout_of(const std::vector<StructDeclaration>& structs);

}  // namespace clcompare
