#include "plan/bench/watchdog.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// A forecast can be several times too low, as when the data outgrows a cache.
constexpr double safe_share_of_watchdog = 0.25;

}  // namespace

double longest_launch_s(const Case& measured) {
  const double all_s = measured.kernel->median_s;
  double longest_s = measured.launches.empty() ? all_s : 0;
  for (const LaunchShape& launch : measured.launches) {
    longest_s = std::max(longest_s,
                         launch.time_s.value_or(all_s) / std::max<std::int64_t>(1, launch.count));
  }
  return longest_s;
}

std::optional<std::string> watchdog_risk(const Device& device, double launch_s) {
  if (!device.watchdog_s || launch_s <= safe_share_of_watchdog * *device.watchdog_s)
    return std::nullopt;
  return fmt::format("one launch could take {}, and this GPU's watchdog may reset it after {}",
                     format_seconds(launch_s), format_seconds(*device.watchdog_s));
}

std::optional<std::string> watchdog_risk(const Device& device, std::vector<const Case*> smaller,
                                         const Prospect& next) {
  if (!device.watchdog_s) return std::nullopt;
  for (const Case* earlier : smaller) {
    if (earlier->may_be_reset) {
      return fmt::format("not tried, since the watchdog may have reset the GPU at n = {}",
                         format_size(earlier->key.size));
    }
  }
  std::erase_if(smaller, [](const Case* earlier) { return !is_timed(*earlier); });
  if (smaller.empty()) return std::nullopt;
  return watchdog_risk(
      device, grown_s(longest_launch_s(*smaller.front()), longest_launch_s(*smaller.back()),
                      expected_growth(smaller, next)));
}

void LaunchHistory::note(std::int64_t size, Case outcome) {
  outcome.key.size = size;
  outcome.total = outcome.kernel;  // A trial times no copies.
  by_size_[size] = std::move(outcome);
}

std::optional<std::string> LaunchHistory::risk(const Device& device, const Prospect& next) const {
  std::vector<const Case*> smaller;
  for (const auto& [size, outcome] : by_size_) {
    if (size <= next.size) smaller.push_back(&outcome);
  }
  return watchdog_risk(device, smaller, next);
}

}  // namespace clcompare
