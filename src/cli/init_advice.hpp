#pragma once

#include "clcompare/draft/missing_names.hpp"
#include "cli/command_line.hpp"

namespace clcompare {

/// The `init` command that was typed, with another value for any option that is named.
std::string init_command_with(const Arguments& arguments, const std::string& name = "",
                              const std::string& value = "");

/// What to do about a program that does not compile, given the compiler's log.
std::string advice_on_build(const std::string& log, const Program& program,
                            const Arguments& arguments, const BuildCheck& log_of);

}  // namespace clcompare
