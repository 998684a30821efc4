#pragma once

#include "diagnosis/cause.hpp"

namespace clcompare {

/// A roof as a rate, whatever the working set.
std::optional<double> roof_rate(const Device& device, const Case& measured, Bound bound);

std::string format_rate(double rate, Bound bound);

/// A sentence that sets the subject's rate against its roof. The subject must have a placement.
std::string describe_rate(const Examined& subject);

}  // namespace clcompare
