#pragma once

#include "diagnosis/cause.hpp"

namespace clcompare {

/// What one file of causes/ knows. rules.cpp lists them all.
struct Rule {
  std::optional<Finding> (*conclude)(const Examined& subject);
  void (*experiment)(const Examined& subject, Experimenter& experimenter) = nullptr;
  bool yields_to_faults = false;  ///< it is given only if the kernel has no known fault
};

extern const Rule across_link_rule, at_roof_rule, below_roof_rule, fp64_penalty_rule,
    low_parallelism_rule, many_launches_rule, pageable_memory_rule, slower_device_rule,
    small_work_group_rule, startup_cost_rule, too_small_rule, transfer_bound_rule;

Finding implausible_timing(const Device& device, const Case& measured);

}  // namespace clcompare
