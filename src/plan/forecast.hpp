#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/case.hpp"

namespace clcompare {

/// A size that has not run yet, and what its job says of the work.
struct Prospect {
  std::int64_t size = 0;
  std::optional<double> flops;
  std::optional<double> bytes;
};

/// Why a size should not be launched, judged from the same device's cases at smaller sizes, which
/// are in ascending order. `limit_s` is for one round trip.
std::optional<std::string> too_slow(const std::vector<const Case*>& smaller, const Prospect& next,
                                    double limit_s);

}  // namespace clcompare
