#include "plan/run/disturbed_cases.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/series.hpp"
#include "plan/bench/forecast.hpp"

namespace clcompare {
namespace {

constexpr double suspect_factor = 1.5;

/// A kernel this near its roof cannot be much too slow. It has outgrown a cache.
constexpr double credible_share_of_roof = 1 / suspect_factor;

/// Shorter kernels scatter widely by themselves, and their launch is much of their time.
constexpr double telling_time_s = 1e-3;

using TimedPhase = std::optional<Timing> Case::*;

/// `smaller` is in ascending order, and `larger` is null for a sweep's top size.
double time_by_neighbours_s(const std::vector<const Case*>& smaller, const Case& measured,
                            const Case* larger, TimedPhase phase) {
  const Case& below = *smaller.back();
  const double below_s = (below.*phase)->median_s;
  if (larger == nullptr)
    return below_s * expected_growth(smaller, {measured.key.size, measured.flops, measured.bytes});
  const double way_up = std::log(1.0 * measured.key.size / below.key.size) /
                        std::log(1.0 * larger->key.size / below.key.size);
  return below_s * std::pow((larger->*phase)->median_s / below_s, way_up);
}

bool may_be_much_faster(const Device& device, const Case& measured, bool is_top_size) {
  const auto placement = place_on_roofline(device, measured);
  if (!placement) return true;
  // A curve with few points can put a cache's roof over a top size that lies mostly in memory.
  const auto& memory_bytes_per_s = device.roofs.memory_bytes_per_s;
  if (is_top_size && memory_bytes_per_s &&
      placement->bytes_per_s >= credible_share_of_roof * *memory_bytes_per_s)
    return false;
  return placement->share_of_roof < credible_share_of_roof;
}

bool is_out_of_line(const Device& device, const std::vector<const Case*>& timed,
                    std::size_t place) {
  if (place == 0) return false;
  const Case& measured = *timed[place];
  const Case* larger = place + 1 < timed.size() ? timed[place + 1] : nullptr;
  // With no count of the work, only earlier times tell how it grows, and short ones do not.
  if (larger == nullptr && !measured.flops && !measured.bytes &&
      timed[place - 1]->kernel->median_s < telling_time_s)
    return false;
  const auto is_slow = [&](TimedPhase phase) {
    return (measured.*phase)->median_s >
           suspect_factor * time_by_neighbours_s({timed.begin(), timed.begin() + place}, measured,
                                                 larger, phase);
  };
  // A CPU device's own copies grow unevenly with its caches, and it counts with its kernel.
  return (may_be_much_faster(device, measured, larger == nullptr) && is_slow(&Case::kernel)) ||
         (!runs_on_host(device) && is_slow(&Case::total));
}

/// Whether most samples met a slow spell, which a few that are far faster give away.
bool is_unsteady(const Timing& kernel) {
  return kernel.low_s > telling_time_s && kernel.median_s > suspect_factor * kernel.low_s;
}

/// The sizes at which a winner is named, and the brackets of the crossovers.
std::vector<std::pair<std::int64_t, std::int64_t>> deciding_sizes(const ResultIndex& index) {
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
  for (const Series& series : all_series(index)) {
    if (const Case* leading = leading_case(index, series))
      ranges.emplace_back(leading->key.size, leading->key.size);
  }
  for (const Crossover& crossover : find_crossovers(index.result())) {
    if (crossover.size && crossover.scenario != Scenario::cold)
      ranges.emplace_back(crossover.behind_at.value_or(0), *crossover.size);
  }
  return ranges;
}

}  // namespace

std::vector<CaseKey> disturbed_cases(const Result& sweep) {
  const ResultIndex index(sweep);
  const auto ranges = deciding_sizes(index);
  std::vector<CaseKey> doubtful;
  for (const Series& series : all_series(index)) {
    auto timed = series.cases;
    std::erase_if(timed, [](const Case* measured) { return !is_timed(*measured); });
    for (std::size_t place = 0; place < timed.size(); ++place) {
      const Case& measured = *timed[place];
      const bool decides = std::ranges::any_of(ranges, [&](const auto& range) {
        return measured.key.size >= range.first && measured.key.size <= range.second;
      });
      const bool is_impossible = measured.kernel->median_s > 1.1 * measured.total->median_s;
      if (is_impossible || is_unsteady(*measured.kernel) ||
          (decides && is_out_of_line(*series.device, timed, place)))
        doubtful.push_back(measured.key);
    }
  }
  return doubtful;
}

}  // namespace clcompare
