#include "clcompare/diagnosis/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/limit.hpp"

namespace clcompare {
namespace {

bool is_tie(const Trend& trend) {
  return trend.outlook == Outlook::level && !is_too_noisy(*trend.last);
}

/// The answer to "does it win?".
std::string cell_for(const Trend& trend) {
  if (!trend.last) return "-";
  const std::string ratio = describe_ratio(*trend.last);
  const std::string size = format_size(trend.last_size);
  if (trend.outlook == Outlook::level) return is_tie(trend) ? "a tie" : "too noisy to tell";
  if (trend.sizes == 1) return (trend.last->speedup > 1 ? "yes, " : "no, ") + ratio;
  switch (trend.outlook) {
    case Outlook::wins:
    case Outlook::always_wins:
      return fmt::format("yes, {} ({} at {})", describe_start(trend), ratio, size);
    case Outlook::narrow_lead:
      return fmt::format("barely ({})", ratio);
    case Outlook::lone_lead:
      return fmt::format("only at n = {} ({})", size, ratio);
    case Outlook::not_yet:
      return "not up to n = " + size;
    case Outlook::falls_back:
      return "only at some sizes";
    case Outlook::slow_link:
      return "no, copying takes too long";
    case Outlook::slower_device:
      return "no, the device is too slow";
    default:
      return "no, " + ratio;
  }
}

/// A win at small sizes must not pass for one at the larger sizes where the device fails.
const Case* failure_beyond(const Series& series, const Case& leading) {
  const auto failure = std::ranges::find_if(series.cases, [&](const Case* measured) {
    return measured->key.size > leading.key.size && is_failure(measured->status);
  });
  return failure == series.cases.end() ? nullptr : *failure;
}

DeviceVerdict judge(const ResultIndex& index, const Series& series) {
  const Trend resident = trend_against_baseline(index, series, Scenario::resident);
  const Trend round_trip = trend_against_baseline(index, series, Scenario::round_trip);
  const Trend cold = trend_against_baseline(index, series, Scenario::cold);
  DeviceVerdict verdict{series.device->id, cell_for(resident), cell_for(round_trip),
                        cell_for(cold)};

  const Case* leading = leading_case(index, series);
  if (leading == nullptr) {
    verdict.bound = name_of(series.cases.front()->status);
  } else if (is_implausible(*series.device, *leading)) {
    verdict.bound = "implausible time";
    verdict.sentences.emplace_back(
        "Its time is faster than the hardware allows, and is not ranked.");
  } else {
    const Limit limit = limit_of(examine(index, series, *leading));
    verdict.bound = limit.brief;
    verdict.sentences.push_back(
        as_opening(leading->has_n ? "at n = " + size_cell(*leading) + ", " + limit.clause
                                  : limit.clause) +
        (limit.kernel.empty() ? "" : ". " + as_opening(limit.kernel)) + ".");
  }
  if (const Case* failure = leading != nullptr ? failure_beyond(series, *leading) : nullptr)
    verdict.bound = name_of(failure->status) + at_size(*failure);

  const auto say = [&](const char* scenario, const Trend& trend) {
    verdict.sentences.push_back(fmt::format("{}, {}.", scenario, trend.crossover.reason));
  };
  const bool uses_maps = round_trip.crossover.uses_maps;
  if (!uses_maps && is_tie(resident) && is_tie(round_trip)) {
    say("With or without the copies", round_trip);
  } else if (round_trip.last) {
    say(uses_maps ? "With mapped buffers in place of the copies" : "With the copies", round_trip);
    if (resident.last) say("With its data already on the device", resident);
    if (round_trip.crossover.size) say("In a program that runs it only once", cold);
  }
  return verdict;
}

/// A device's round trip at the largest size at which it can be held against the baseline.
struct RankedSeries {
  const Series* series;
  const Case* leading;
  std::optional<Comparison> round_trip;
};

/// Those that were compared come first, by their speed-up; then those that only ran.
double merit(const RankedSeries& ranked) {
  if (ranked.round_trip) return ranked.round_trip->speedup;
  if (ranked.leading == nullptr) return -std::numeric_limits<double>::infinity();
  return -best_round_trip(*ranked.leading).median_s /
         std::max<std::int64_t>(1, ranked.leading->key.size);
}

/// The sentences for a device that loses its round trip: by how much, why, and what would change
/// it.
std::string describe_loss(const ResultIndex& index, const RankedSeries& loser, const Trend& trend,
                          const std::string& device, const std::string& baseline) {
  std::string text =
      fmt::format("{} is {} faster{}: {} {}, {}.", as_opening(baseline),
                  format_factor(1 / trend.last.value().speedup), at_size(*loser.leading),
                  runs_on_host(*loser.series->device) ? "with" : "on", device,
                  limit_of(examine(index, *loser.series, *loser.leading)).clause);
  if (trend.outlook == Outlook::slower_device)
    return text + " Even at its peak it is the slower one, so a larger job will not help.";
  const Trend resident = trend_against_baseline(index, *loser.series, Scenario::resident);
  if (!resident.crossover.size) return text;
  return text + fmt::format(" With the data already there, {} {}.", device,
                            resident.sizes == 1 ? "is " + describe_ratio(resident.last.value())
                                                : "wins " + describe_start(resident));
}

void name_winner(const ResultIndex& index, const RankedSeries& best, Verdict& verdict) {
  verdict.winner = "-";
  verdict.explained = best.series->device->id;
  if (best.leading == nullptr) {
    verdict.headline = "No device gave a valid result to compare.";
    return;
  }
  verdict.size = best.leading->key.size;
  const std::string device = describe_device(index.result(), *best.series->device);
  const std::string size = at_size(*best.leading);
  if (!best.round_trip) {
    verdict.headline =
        is_implausible(*best.series->device, *best.leading)
            ? "A time is faster than the hardware allows, so no winner is named."
            : fmt::format("{} takes {}{}. There is no other time to compare that with.",
                          as_opening(device),
                          format_seconds(best_round_trip(*best.leading).median_s), size);
    return;
  }
  const std::string baseline = describe_device(index.result(), index.device(verdict.baseline));
  const Trend trend = trend_against_baseline(index, *best.series, Scenario::round_trip);
  if (is_too_noisy(*best.round_trip)) {
    verdict.winner = "unclear";
    verdict.headline = fmt::format("The times{} scatter too widely to name a winner.", size);
  } else if (best.round_trip->standing == Comparison::Standing::level) {
    verdict.winner = "tie";
    const bool is_near = std::abs(std::log(best.round_trip->speedup)) <= std::log(1.1);
    verdict.headline =
        fmt::format("{} {} {}{}.", as_opening(device),
                    is_near ? "is as fast as" : "cannot be told apart from", baseline, size);
  } else if (best.round_trip->speedup < 1) {
    verdict.winner = verdict.baseline;
    verdict.is_loss = true;
    verdict.headline = describe_loss(index, best, trend, device, baseline);
  } else {
    verdict.winner = best.series->device->id;
    verdict.headline = trend.crossover.size && trend.sizes > 1
                           ? fmt::format("{} {}.", as_opening(device), describe_lead(trend))
                           : fmt::format("{} is {} than {}{}.", as_opening(device),
                                         describe_ratio(*best.round_trip), baseline, size);
  }
  if (const Case* failure = failure_beyond(*best.series, *best.leading)) {
    verdict.headline +=
        fmt::format(" But {} fails{} ({}).", device, at_size(*failure), name_of(failure->status));
  }
  if (is_judged_mapped(*best.leading) && verdict.winner != "unclear")
    verdict.headline += " That is with mapped buffers.";
}

/// Users ask why their GPU loses, even where OpenCL on the CPU does better than it.
void explain_losing_gpu(const ResultIndex& index, const std::vector<RankedSeries>& ranking,
                        Verdict& verdict) {
  const auto gpu = std::ranges::find_if(
      ranking, [](const RankedSeries& ranked) { return !runs_on_host(*ranked.series->device); });
  if (gpu == ranking.end() || gpu == ranking.begin()) return;
  if (verdict.baseline.empty() || !runs_on_host(index.device(verdict.baseline))) return;
  const auto& cases = gpu->series->cases;
  if (const auto failure = std::ranges::find_if(cases, is_failure, &Case::status);
      gpu->leading == nullptr && failure != cases.end()) {
    verdict.failed_gpu = describe_device(index.result(), *gpu->series->device);
    verdict.headline = fmt::format("{} fails ({}). {}", as_opening(verdict.failed_gpu),
                                   name_of((*failure)->status), verdict.headline);
    return;
  }
  Verdict own{.baseline = verdict.baseline};
  name_winner(index, *gpu, own);
  if (!own.is_loss) return;
  if (verdict.is_loss) {
    verdict.size = own.size;
  } else if (verdict.winner != "unclear") {
    own.headline += " " + verdict.headline;
  }
  verdict.headline = own.headline;
  verdict.explained = own.explained;
  verdict.is_loss = true;
}

}  // namespace

Verdict verdict_on(const ResultIndex& index, const Benchmark& benchmark) {
  const Device* baseline = index.baseline_device(benchmark.workload);
  Verdict verdict{.workload = benchmark.workload,
                  .title = series_name({benchmark.workload, benchmark.variant, "", 0,
                                        benchmark.precision, benchmark.transfer})};
  if (baseline != nullptr) verdict.baseline = baseline->id;

  std::vector<RankedSeries> ranking;
  for (const Series& series : benchmark.series) {
    if (series.device == baseline && benchmark.series.size() > 1) continue;
    RankedSeries& ranked = ranking.emplace_back(RankedSeries{&series, leading_case(index, series)});
    if (ranked.leading != nullptr) {
      ranked.round_trip = compare_with_baseline(index, *ranked.leading, Scenario::round_trip);
    }
  }
  std::ranges::stable_sort(ranking, std::greater<>(), merit);
  for (const RankedSeries& ranked : ranking)
    verdict.devices.push_back(judge(index, *ranked.series));
  if (ranking.empty()) return verdict;
  name_winner(index, ranking.front(), verdict);
  explain_losing_gpu(index, ranking, verdict);
  return verdict;
}

}  // namespace clcompare
