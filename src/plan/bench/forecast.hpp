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

/// How much longer `next` will take than the last of `timed`, which are ok and in ascending order:
/// by the job's own count of the work where it has one, else by the growth between the last two.
double expected_growth(const std::vector<const Case*>& timed, const Prospect& next);

/// What the smallest size took is fixed cost, which does not grow, unless no launch is that slow.
double grown_s(double smallest_s, double last_s, double growth);

/// Why a size should not be launched, judged from the same device's cases at smaller sizes, which
/// are in ascending order. `limit_s` is for one round trip.
std::optional<std::string> too_slow(const std::vector<const Case*>& smaller, const Prospect& next,
                                    double limit_s);

}  // namespace clcompare
