#include "clcompare/analysis/crossovers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

using Standing = Comparison::Standing;

// A crossover is named only if the lead beyond it is wide enough for a fresh run to find it again.
constexpr double lasting_lead = 1.10;
constexpr double lasting_lead_on_host = 1.25;

/// A ratio that grows by this much from one size to a much larger one is still growing.
constexpr double growth = 1.15;

struct Point {
  const Case* measured;
  const Case* baseline;
  Comparison comparison;
  std::int64_t size() const { return measured->key.size; }
};
using Points = std::vector<Point>;

Points compared_points(const ResultIndex& index, const Series& series, Scenario scenario) {
  Points points;
  for (const Case* measured : series.cases) {
    if (const auto comparison = compare_with_baseline(index, *measured, scenario)) {
      points.push_back({measured, index.baseline_case(*measured), *comparison});
    }
  }
  return points;
}

/// Where the lead begins that lasts to the largest size, if it is clear and wide enough.
const Point* start_of_lead(const Points& points, bool share_cores) {
  const Point* clear = nullptr;
  const Point* start = nullptr;
  for (auto point = points.rbegin(); point != points.rend(); ++point) {
    if (point->comparison.speedup <= 1) break;
    if (point->comparison.standing == Standing::ahead) clear = &*point;
    // A lead shows clearly only some way past the size at which it begins.
    if (clear != nullptr && point->size() >= clear->size() / 2) start = &*point;
  }
  if (start == nullptr || points.size() == 1) return start;
  std::vector<double> leads;
  for (const Point& point : points) {
    if (point.size() / 2 >= start->size()) leads.push_back(point.comparison.speedup);
  }
  // On shared cores, one size of a sweep can lead by chance.
  if (leads.empty() && share_cores && points.size() > 2) return nullptr;
  if (leads.empty()) leads.push_back(points.back().comparison.speedup);
  return median(leads) >= (share_cores ? lasting_lead_on_host : lasting_lead) ? start : nullptr;
}

/// The largest point at no more than half the last one's size: nearer ones show only noise.
const Point* earlier_point(const Points& points) {
  const Point* earlier = nullptr;
  for (const Point& point : points) {
    if (point.size() <= points.back().size() / 2) earlier = &point;
  }
  return earlier;
}

double copied_bytes(const Case& measured) {
  return 1.0 * measured.to_device_bytes + measured.readback_bytes;
}

/// Whether larger sizes do more work for each byte that they copy, as a matrix product does.
bool work_outgrows_copies(const Point& small, const Point& large) {
  const auto work_per_byte = [](const Point& point) {
    const Case& measured = *point.measured;
    const double count = measured.flops.value_or(0) + measured.bytes.value_or(0);
    return (count > 0 ? count : point.comparison.baseline_s) / copied_bytes(measured);
  };
  return work_per_byte(large) > growth * work_per_byte(small);
}

/// Why the copies of a round trip lose by themselves, however large the job, if they do.
std::optional<std::string> hopeless_copies(const ResultIndex& index, const Points& points) {
  const Point& last = points.back();
  const Case& measured = *last.measured;
  const Device& device = index.device(measured.key.device);
  const Device& host = index.device(last.baseline->key.device);
  if (measured.zero_copy || is_judged_mapped(measured) || copied_bytes(measured) <= 0 ||
      !runs_on_host(host))
    return std::nullopt;

  const bool is_large = copied_bytes(measured) >= 4 * mebi;
  const Point* earlier = earlier_point(points);
  if (earlier != nullptr ? work_outgrows_copies(*earlier, last) : !is_large) return std::nullopt;

  const Roofs& roofs = device.roofs;
  double link_s = is_large ? copies_s(measured) : 0;
  if (!is_large && roofs.to_device_bytes_per_s > 0.0 && roofs.readback_bytes_per_s > 0.0) {
    link_s = measured.to_device_bytes / *roofs.to_device_bytes_per_s +
             measured.readback_bytes / *roofs.readback_bytes_per_s;
  }
  // At larger sizes the host loses the help of its caches.
  double host_s = last.comparison.baseline_s;
  if (host.roofs.memory_bytes_per_s > 0.0) {
    const double bytes = measured.bytes.value_or(copied_bytes(measured));
    host_s = std::max(host_s, bytes / *host.roofs.memory_bytes_per_s);
  } else if (copied_bytes(measured) < 64 * mebi) {
    return std::nullopt;
  }
  if (link_s < host_s) return std::nullopt;
  if (runs_on_host(device)) {
    return fmt::format("copying the data takes longer than {}'s whole run", host.id);
  }
  return fmt::format("the link to the device ({}) is slower than the CPU's own memory ({})",
                     format_bandwidth(copied_bytes(measured) / link_s),
                     format_bandwidth(copied_bytes(measured) / host_s));
}

/// Whether even a kernel at the device's roof would lose, with no cache on the baseline's side.
bool is_outclassed(const ResultIndex& index, const Point& last) {
  const Device& device = index.device(last.measured->key.device);
  const Device& baseline = index.device(last.baseline->key.device);
  const auto ours = place_on_roofline(device, *last.measured);
  const auto theirs = place_on_roofline(baseline, *last.baseline);
  if (!ours || !theirs || ours->kernel_bound == Bound::latency) return false;
  if (theirs->kernel_bound == Bound::cache) return false;
  return ours->roof_s - device.roofs.launch_s.value_or(0) >
         growth * last.baseline->kernel->median_s;
}

/// "it is 2.1x slower at n = 4096"
std::string describe_point(const Point& point, const std::string& baseline) {
  const std::string size = at_size(*point.measured);
  if (is_too_noisy(point.comparison))
    return fmt::format("its times{} scatter too widely to tell it from {}", size, baseline);
  if (point.comparison.standing == Standing::level)
    return fmt::format("it is as fast as {}{}", baseline, size);
  return "it is " + describe_ratio(point.comparison) + size;
}

void explain_loss(const ResultIndex& index, const Points& points, Trend& trend) {
  const Point& last = points.back();
  const std::string& baseline = trend.crossover.baseline;
  const auto conclude = [&](Outlook outlook, const std::string& rest = "") {
    trend.outlook = outlook;
    trend.crossover.reason = describe_point(last, baseline) + rest;
  };

  if (last.comparison.standing == Standing::level) return conclude(Outlook::level);
  if (!trend.has_n) return conclude(Outlook::stays_behind);
  if (last.comparison.standing == Standing::ahead) {
    if (last.comparison.speedup < lasting_lead_on_host)
      return conclude(Outlook::narrow_lead, ", which is too narrow a lead to count on");
    return conclude(Outlook::lone_lead, ", but at no smaller size: measure larger ones to be sure");
  }
  if (trend.crossover.scenario != Scenario::resident) {
    if (const auto why = hopeless_copies(index, points))
      return conclude(Outlook::slow_link, ", and a larger size will not help, since " + *why);
  }
  const auto best = std::ranges::max_element(
      points, {}, [](const Point& point) { return point.comparison.speedup; });
  if (best->comparison.standing == Standing::ahead &&
      best->comparison.speedup > lasting_lead_on_host)
    return conclude(Outlook::falls_back, ", although " + describe_point(*best, baseline));
  if (is_outclassed(index, last)) {
    return conclude(
        Outlook::slower_device,
        ", and a larger size will not help, since even at its peak it is slower than " + baseline);
  }
  const Point* earlier = earlier_point(points);
  if (earlier != nullptr && last.comparison.speedup < growth * earlier->comparison.speedup)
    return conclude(Outlook::stays_behind, ", and the gap is not closing");
  conclude(Outlook::not_yet, earlier != nullptr ? ", but the gap narrows as n grows" : "");
}

void describe_win(const Points& points, const Point& start, Trend& trend) {
  Crossover& crossover = trend.crossover;
  trend.outlook = &start == &points.front() ? Outlook::always_wins : Outlook::wins;
  crossover.size = start.size();
  for (const Point& point : points) {
    if (point.size() < start.size() && point.comparison.standing == Standing::behind) {
      crossover.behind_at = point.size();
    }
  }
  if (&start != &points.front() && (&start - 1)->size() < start.size() / 2) {
    trend.gap_from = (&start - 1)->size();
  }
  crossover.reason =
      points.size() == 1 ? describe_point(start, crossover.baseline) : "it " + describe_lead(trend);
}

std::string why_nothing_compares(const ResultIndex& index, const Series& series) {
  for (const Case* measured : series.cases) {
    const Case* baseline = index.baseline_case(*measured);
    if (is_timed(*measured) && baseline != nullptr && is_timed(*baseline)) {
      if (kernel_crosses_link(*series.device, *measured) ||
          kernel_crosses_link(index.device(baseline->key.device), *baseline))
        return "mapped data stayed in the host's memory, so it was never resident";
      return "a time is faster than the hardware allows, so nothing is compared";
    }
  }
  return "there is no size at which both it and the baseline gave a valid result";
}

}  // namespace

bool is_too_noisy(const Comparison& comparison) {
  constexpr double widest_tie = 1.4;
  return comparison.standing == Comparison::Standing::level &&
         std::max(comparison.speedup, 1 / comparison.speedup) > widest_tie;
}

std::optional<std::int64_t> runs_to_repay_copies(const ResultIndex& index, const Case& measured) {
  const auto resident = compare_with_baseline(index, measured, Scenario::resident);
  const auto round_trip = compare_with_baseline(index, measured, Scenario::round_trip);
  if (!resident || !round_trip || resident->standing != Standing::ahead) return std::nullopt;
  const double saved_s = resident->baseline_s - resident->device_s;
  const double owed_s = round_trip->device_s - round_trip->baseline_s + saved_s;
  return runs_to_repay(owed_s, saved_s);
}

Trend trend_against_baseline(const ResultIndex& index, const Series& series, Scenario scenario) {
  const CaseKey& key = series.cases.front()->key;
  const Device* baseline = index.baseline_device(key.workload);
  Trend trend{{key.workload, key.variant, key.device, baseline != nullptr ? baseline->id : "",
               key.precision, key.transfer, scenario}};
  const Points points = compared_points(index, series, scenario);
  if (points.empty() || baseline == nullptr) {
    trend.crossover.reason = why_nothing_compares(index, series);
    return trend;
  }
  trend.last = points.back().comparison;
  trend.last_size = points.back().size();
  trend.sizes = points.size();
  trend.has_n = points.back().measured->has_n;

  const bool share_cores = runs_on_host(*series.device) && runs_on_host(*baseline);
  if (const Point* start = start_of_lead(points, share_cores)) {
    describe_win(points, *start, trend);
  } else {
    explain_loss(index, points, trend);
  }

  const Case& last = *points.back().measured;
  trend.crossover.uses_maps =
      scenario != Scenario::resident && std::ranges::any_of(points, [](const Point& point) {
        return is_judged_mapped(*point.measured);
      });
  if (scenario == Scenario::round_trip) {
    trend.crossover.repaid_after_runs = runs_to_repay_copies(index, last);
    if (!trend.crossover.size && trend.crossover.repaid_after_runs > 1) {
      trend.crossover.reason +=
          fmt::format("; it would win if the data stayed on the device for {} runs",
                      *trend.crossover.repaid_after_runs);
    }
  }
  if (scenario == Scenario::cold && trend.outlook == Outlook::not_yet) {
    trend.crossover.reason = describe_point(points.back(), baseline->id) +
                             ", since starting up takes " + format_seconds(startup_s(last));
  }
  return trend;
}

std::vector<Crossover> find_crossovers(const Result& result) {
  const ResultIndex index(result);
  std::vector<Crossover> crossovers;
  for (const Series& series : all_series(index)) {
    const Device* baseline = index.baseline_device(series.cases.front()->key.workload);
    if (baseline == nullptr || baseline == series.device) continue;
    for (const Scenario scenario : {Scenario::resident, Scenario::round_trip, Scenario::cold}) {
      crossovers.push_back(trend_against_baseline(index, series, scenario).crossover);
    }
  }
  return crossovers;
}

std::string describe_start(const Trend& trend) {
  const std::string size = format_size(trend.crossover.size.value());
  if (trend.outlook == Outlook::always_wins) return "at every size measured";
  if (!trend.gap_from) return "from n = " + size;
  return fmt::format("from somewhere between n = {} and {}", format_size(*trend.gap_from), size);
}

std::string describe_lead(const Trend& trend) {
  return fmt::format("wins {}, and is {} at n = {}", describe_start(trend),
                     describe_ratio(trend.last.value()), format_size(trend.last_size));
}

std::string describe_ratio(const Comparison& comparison) {
  if (is_too_noisy(comparison)) return "too noisy";
  if (comparison.standing == Comparison::Standing::level) return "level";
  return comparison.speedup > 1 ? format_factor(comparison.speedup) + " faster"
                                : format_factor(1 / comparison.speedup) + " slower";
}

}  // namespace clcompare
