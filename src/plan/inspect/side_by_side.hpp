#pragma once

#include <functional>
#include <vector>

#include "clcompare/worker/workers.hpp"

namespace clcompare {

/// Runs tasks that need the simulator and no device, as many at once as there are cores and memory
/// for. Each gets workers of its own. What a task throws is thrown once the others have ended.
void simulate_side_by_side(const std::vector<std::function<void(Workers&)>>& tasks,
                           double timeout_s);

}  // namespace clcompare
