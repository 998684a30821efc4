#pragma once

#include "clcompare/worker/workers.hpp"
#include "trace/process_log.hpp"

namespace clcompare {

/// A program's own loader, such as conda's, may have drivers that are not registered on the
/// machine. This registers those of its devices that were not found, for this process and its
/// workers. Gives whether there were any.
bool register_programs_drivers(const std::vector<ProcessLog>& logs, const Discovery& discovery);

/// Gives each traced device the id and the description that `clcompare devices` has for it, or else
/// a free id. Gives them all.
std::vector<Device> identify_devices(std::vector<ProcessLog>& logs, const Discovery& discovery);

}  // namespace clcompare
