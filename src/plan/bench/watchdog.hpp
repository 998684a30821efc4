#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clcompare/result/device.hpp"
#include "plan/bench/forecast.hpp"

// A watchdog resets a GPU whose launch runs too long, which can take the user's desktop with it.
// So the launches that clcompare chooses for itself stay well short of that.

namespace clcompare {

/// The longest of a timed case's launches, or a bound on it where they have no times of their own.
double longest_launch_s(const Case& measured);

/// Why a launch that is expected to take this long is not to be chosen.
std::optional<std::string> watchdog_risk(const Device& device, double launch_s);

/// The same for `next`, judged from the same code's cases at smaller sizes, in ascending order.
std::optional<std::string> watchdog_risk(const Device& device, std::vector<const Case*> smaller,
                                         const Prospect& next);

/// How one candidate did on one device, at each size that it has run.
class LaunchHistory {
 public:
  void note(std::int64_t size, Case outcome);
  std::optional<std::string> risk(const Device& device, const Prospect& next) const;

 private:
  std::map<std::int64_t, Case> by_size_;
};

}  // namespace clcompare
