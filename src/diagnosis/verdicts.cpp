#include "clcompare/diagnosis/verdicts.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

/// What limits a case, for a table's cell and for a sentence.
struct Limit {
  std::string brief;
  std::string full;
};

std::optional<Limit> kernel_fault(const Examined& subject) {
  for (const Cause& cause : causes_of(subject)) {
    if (!cause.fault.empty()) return Limit{cause.fault, "held back by " + cause.fault};
  }
  return std::nullopt;
}

std::optional<Limit> kernel_limit(const Examined& subject) {
  if (auto fault = kernel_fault(subject)) return fault;
  if (!subject.placement) return std::nullopt;
  const std::string bound = name_of(subject.placement->kernel_bound);
  const std::string share = format_share(subject.placement->share_of_roof);
  if (subject.placement->kernel_bound == Bound::latency)
    return Limit{bound, "mostly launch latency"};
  return Limit{bound + ", " + share, is_near_roof(*subject.placement)
                                         ? fmt::format("{}-bound, at {} of its roof", bound, share)
                                         : fmt::format("at {} of its {} roof", share, bound)};
}

std::optional<Limit> limit_of(const Examined& subject) {
  if (is_too_small(subject.index, subject.measured)) {
    return Limit{"latency", "too small a job; the latency of launches and copies decides"};
  }
  if (kernel_crosses_link(subject.device, subject.measured))
    return Limit{"link", "the kernel works on the host's memory, across the link"};
  auto kernel = kernel_limit(subject);
  if (!transfer_bound_rule.conclude(subject)) {
    if (kernel) return kernel;
    const bool is_counted = subject.measured.flops || subject.measured.bytes;
    return Limit{"its kernel",
                 fmt::format("the kernel decides, and {}",
                             is_counted ? "there are no roofs to hold it against"
                                        : "the job counts no work to hold against the roofs")};
  }
  const std::string link = runs_on_host(subject.device) ? "copies" : "link";
  const std::string transfers = fmt::format(
      "transfers take {} of the time", format_share(copies_s(subject.measured) / subject.total_s));
  if (!kernel) return Limit{link, transfers};
  return Limit{link + "; " + kernel->brief, kernel->full + ", but " + transfers};
}

bool is_tie(const Trend& trend) {
  return trend.outlook == Outlook::level && !is_too_noisy(*trend.last);
}

std::string cell_for(const Trend& trend) {
  if (!trend.last) return "-";
  if (trend.sizes == 1) return describe_ratio(*trend.last);
  switch (trend.outlook) {
    case Outlook::wins:
      return fmt::format("{} {} ({})", trend.gap_from ? "by" : "from",
                         format_size(*trend.crossover.size), format_factor(trend.last->speedup));
    case Outlook::always_wins:
      return fmt::format("every size ({})", format_factor(trend.last->speedup));
    case Outlook::narrow_lead:
      return fmt::format("narrowly ({})", format_factor(trend.last->speedup));
    case Outlook::lone_lead:
      return fmt::format("only at {} ({})", format_size(trend.last_size),
                         format_factor(trend.last->speedup));
    case Outlook::not_yet:
      return "not yet at " + format_size(trend.last_size);
    case Outlook::falls_back:
      return "only at some sizes";
    case Outlook::slow_link:
      return "never: transfers";
    case Outlook::slower_device:
      return "never: lower roof";
    default:
      return describe_ratio(*trend.last);
  }
}

std::string sentence_for(const std::string& scenario, const Trend& trend) {
  if (trend.outlook == Outlook::level && !is_tie(trend)) {
    return fmt::format("{} the times{} scatter too widely to compare.", scenario,
                       trend.has_n ? " at n = " + format_size(trend.last_size) : "");
  }
  if (trend.sizes == 1 && trend.outlook != Outlook::slow_link) {
    std::string text = fmt::format("{} it is {}", scenario, describe_ratio(*trend.last));
    if (trend.crossover.repaid_after_runs > 1) {
      text += fmt::format("; {} runs on resident data repay the transfers",
                          *trend.crossover.repaid_after_runs);
    }
    return text + ".";
  }
  if (trend.crossover.size) {
    const std::string start =
        trend.gap_from ? fmt::format("somewhere between n = {} and", format_size(*trend.gap_from))
                       : "n =";
    return fmt::format("{} it wins {}from {} {} ({} at {}).", scenario,
                       trend.outlook == Outlook::always_wins ? "at every size measured, " : "",
                       start, format_size(*trend.crossover.size), describe_ratio(*trend.last),
                       format_size(trend.last_size));
  }
  return fmt::format("{}: {}.", scenario, trend.crossover.reason);
}

DeviceVerdict judge(const ResultIndex& index, const Series& series) {
  const Trend resident = trend_against_baseline(index, series, Scenario::resident);
  const Trend round_trip = trend_against_baseline(index, series, Scenario::round_trip);
  const Trend cold = trend_against_baseline(index, series, Scenario::cold);
  DeviceVerdict verdict{series.device->id, cell_for(resident), cell_for(round_trip), cell_for(cold),
                        "-"};

  const Case* leading = leading_case(index, series);
  if (leading == nullptr) {
    verdict.bound = name_of(series.cases.front()->status);
  } else if (is_implausible(*series.device, *leading)) {
    verdict.bound = "implausible time";
    verdict.sentences.emplace_back(
        "Its time is faster than the hardware allows, and is not ranked.");
  } else if (const auto limit = limit_of(examine(index, series, *leading))) {
    verdict.bound = limit->brief;
    verdict.sentences.push_back(
        leading->has_n ? fmt::format("At n = {}: {}.", format_size(leading->key.size), limit->full)
                       : fmt::format("What limits it: {}.", limit->full));
  }
  // A win at small sizes must not pass for one at the larger sizes where the device fails.
  const auto failure = std::ranges::find_if(series.cases, [&](const Case* measured) {
    return leading != nullptr && measured->key.size > leading->key.size &&
           is_failure(measured->status);
  });
  if (failure != series.cases.end()) {
    verdict.bound = name_of((*failure)->status) + " at " + format_size((*failure)->key.size);
  }
  if (is_tie(resident) && is_tie(round_trip)) {
    verdict.sentences.push_back(fmt::format("It is level with {}, with or without its transfers.",
                                            resident.crossover.baseline));
  } else if (round_trip.last) {
    if (resident.last) verdict.sentences.push_back(sentence_for("With resident data", resident));
    verdict.sentences.push_back(sentence_for("On a round trip", round_trip));
    if (round_trip.crossover.size) {
      verdict.sentences.push_back(sentence_for("From a cold start", cold));
    }
  }
  return verdict;
}

std::string title_of(const Benchmark& benchmark) {
  std::string title = benchmark.workload;
  if (benchmark.variant != "tuned" && benchmark.variant != "default")
    title += " " + benchmark.variant;
  if (benchmark.precision != Precision::f32) title += " " + name_of(benchmark.precision);
  if (benchmark.transfer != Transfer::pinned && benchmark.transfer != Transfer::none) {
    title += " " + name_of(benchmark.transfer);
  }
  return title;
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
  return -ranked.leading->total->median_s / std::max<std::int64_t>(1, ranked.leading->key.size);
}

void name_winner(const RankedSeries& best, Verdict& verdict) {
  verdict.winner = "-";
  if (best.leading == nullptr) {
    verdict.headline = "No device gave a valid result to compare.";
    return;
  }
  verdict.size = best.leading->key.size;
  const std::string& device = best.series->device->id;
  const bool has_n = best.leading->has_n;
  const std::string opening = has_n ? "At n = " + format_size(*verdict.size) + " " : "";
  if (!best.round_trip) {
    verdict.headline =
        is_implausible(*best.series->device, *best.leading)
            ? "A time is faster than the hardware allows, so no winner is named."
            : fmt::format("{}{} takes {}, with no valid baseline to hold it against.", opening,
                          device, format_seconds(best.leading->total->median_s));
    return;
  }
  if (is_too_noisy(*best.round_trip)) {
    verdict.winner = "unclear";
    verdict.headline =
        (has_n ? opening + "the" : "The") + " times scatter too widely to name a winner.";
    return;
  }
  const double speedup = best.round_trip->speedup;
  if (best.round_trip->standing == Comparison::Standing::level) {
    verdict.winner = "tie";
    verdict.headline =
        fmt::format("{}{} and {} are level on a round trip.", opening, device, verdict.baseline);
    return;
  }
  verdict.winner = speedup > 1 ? device : verdict.baseline;
  verdict.headline = fmt::format("{}{} wins a round trip, {} faster than {}.", opening,
                                 verdict.winner, format_factor(std::max(speedup, 1 / speedup)),
                                 speedup > 1 ? verdict.baseline : device);
}

}  // namespace

Verdict verdict_on(const ResultIndex& index, const Benchmark& benchmark) {
  const Device* baseline = index.baseline_device(benchmark.workload);
  Verdict verdict{.workload = benchmark.workload, .title = title_of(benchmark)};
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
  if (!ranking.empty()) name_winner(ranking.front(), verdict);
  return verdict;
}

}  // namespace clcompare
