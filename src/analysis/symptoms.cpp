#include "clcompare/analysis/symptoms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "clcompare/analysis/roofline.hpp"

namespace clcompare {
namespace {

/// SIMD groups that a GPU's compute unit needs in flight to hide its latencies.
constexpr std::int64_t groups_in_flight = 16;

/// Saturates, since the extents may come from a file.
std::int64_t product(const std::vector<std::int64_t>& extents) {
  const double exact = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<>());
  return static_cast<std::int64_t>(std::clamp(exact, 1.0, 1e17));
}

std::int64_t largest_divisor(std::int64_t extent, std::int64_t limit) {
  std::int64_t divisor = std::max<std::int64_t>(limit, 1);
  while (extent % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

std::vector<const Case*> cases_to_explain(const ResultIndex& index, const Series& series) {
  std::vector<const Case*> chosen(series.cases.rbegin(), series.cases.rend());
  if (chosen.size() > few_sizes) chosen = {leading_case(index, series)};
  std::erase_if(chosen, [&](const Case* measured) {
    return measured == nullptr || !is_timed(*measured) || is_implausible(*series.device, *measured);
  });
  return chosen;
}

const LaunchShape* widest_launch(const Case& measured) {
  const auto widest = std::ranges::max_element(
      measured.launches, {}, [](const LaunchShape& launch) { return product(launch.global); });
  return widest == measured.launches.end() ? nullptr : &*widest;
}

std::int64_t work_items(const Case& measured) {
  const LaunchShape* launch = widest_launch(measured);
  return launch == nullptr ? 0 : product(launch->global);
}

std::int64_t work_items(const LaunchShape& launch) { return product(launch.global); }

std::int64_t group_items(const Device& device, const Case& measured) {
  const LaunchShape* launch = widest_launch(measured);
  if (launch == nullptr) return 0;
  if (!launch->local.empty()) return product(launch->local);
  constexpr std::int64_t largest_useful_group = 1024;
  const auto limit = std::clamp<std::int64_t>(device.max_work_group, 1, largest_useful_group);
  std::int64_t items = 1;
  for (const std::int64_t extent : launch->global) items *= largest_divisor(extent, limit / items);
  return items;
}

std::int64_t lanes_of(const Device& device, const Case& measured) {
  const LaunchShape* launch = widest_launch(measured);
  if (launch == nullptr || runs_on_host(device)) return device.compute_units;
  return product({core_count(device), launch->simd_width});
}

bool is_too_small(const ResultIndex& index, const Case& measured) {
  const FixedCosts fixed = fixed_costs(index.device(measured.key.device), measured);
  const double fixed_s = fixed.launches_s + fixed.copies_s;
  const double share = fixed_s / measured.total->median_s;
  if (share >= 0.5) return true;
  // A smaller share decides too, if the baseline has finished before these costs are paid.
  const auto round_trip = compare_with_baseline(index, measured, Scenario::round_trip);
  return share >= 0.1 && round_trip && fixed_s >= round_trip->baseline_s;
}

bool has_headroom(const ResultIndex& index, const Case& measured) {
  const Device& device = index.device(measured.key.device);
  if (2 * fixed_costs(device, measured).launches_s >= measured.kernel->median_s) return false;
  const auto placement = place_on_roofline(device, measured);
  return !placement || !is_near_roof(*placement);
}

bool leaves_units_idle(const Device& device, const Case& measured) {
  const LaunchShape* launch = widest_launch(measured);
  if (launch == nullptr) return false;
  const std::int64_t items = work_items(measured);
  if (!launch->local.empty() && 2 * (items / product(launch->local)) <= core_count(device)) {
    return true;
  }
  return 2 * items <= lanes_of(device, measured);
}

bool may_lack_parallelism(const Device& device, const Case& measured) {
  if (leaves_units_idle(device, measured)) return true;
  return !runs_on_host(device) && widest_launch(measured) != nullptr &&
         work_items(measured) < groups_in_flight * lanes_of(device, measured);
}

bool load_explains(const Case& busy, const Case& other, double factor) {
  // With a share s of the cores gone, work takes 1 / (1 - s) times as long. It can take that
  // factor again where threads wait for one that has lost its core, and runs drift besides.
  constexpr double drift = 1.5;
  const double share = busy.contention.value_or(0);
  return share >= harmful_contention && share > 2 * other.contention.value_or(0) &&
         factor * std::pow(1 - share, 2) <= drift;
}

}  // namespace clcompare
