#pragma once

#include "diagnosis/cause.hpp"

namespace clcompare {

/// What one file of causes/ knows.
struct Rule {
  std::optional<Finding> (*conclude)(const Examined& subject);
  void (*experiment)(const Examined& subject, Experimenter& experimenter) = nullptr;
  bool yields_to_faults = false;  ///< it is given only if the kernel has no known fault
};

/// It runs only in the place of the listed rules.
extern const Rule across_link_rule;

Finding implausible_timing(const Device& device, const Case& measured);

}  // namespace clcompare
