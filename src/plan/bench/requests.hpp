#pragma once

#include "clcompare/plan/bench.hpp"

namespace clcompare {

const Variant& variant_of(const Job& job, const Task& task);

/// The request that validates one candidate, and times nothing.
Request trial_request(const Job& job, const Device& device, const Task& task,
                      std::size_t candidate);

/// The key of the case that a task gives on a device.
CaseKey key_for(const Job& job, const Device& device, const Task& task);

}  // namespace clcompare
