#pragma once

#include <string>

#include "clcompare/job/instance.hpp"

namespace clcompare {

/// The text that a compiler gets: the macros, then the source under its own name and lines.
std::string full_source(const Program& program);

/// No quoting of -I works on every runtime, so includes are found through the working folder.
void enter_folder_of(const Program& program);

/// The text of a file by the name that the compiler gives it, from within the program's folder.
/// Empty if there is none.
std::string text_of_file(const Program& program, const std::string& name);

}  // namespace clcompare
