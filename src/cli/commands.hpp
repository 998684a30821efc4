#pragma once

#include "cli/command_line.hpp"

namespace clcompare {

Command run_command();
Command devices_command();
Command workloads_command();

}  // namespace clcompare
