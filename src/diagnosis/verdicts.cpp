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

bool is_tie(const Race& race) {
  return race.outlook == Outlook::level && !is_too_noisy(*race.last);
}

std::string cell_for(const Race& race) {
  if (!race.last) return "-";
  if (race.sizes == 1) return describe_ratio(*race.last);
  switch (race.outlook) {
    case Outlook::wins:
      return fmt::format("{} {} ({})", race.gap_from ? "by" : "from",
                         format_size(*race.crossover.size), format_factor(race.last->speedup));
    case Outlook::always_wins:
      return fmt::format("every size ({})", format_factor(race.last->speedup));
    case Outlook::narrow_lead:
      return fmt::format("narrowly ({})", format_factor(race.last->speedup));
    case Outlook::lone_lead:
      return fmt::format("only at {} ({})", format_size(race.last_size),
                         format_factor(race.last->speedup));
    case Outlook::not_yet:
      return "not yet at " + format_size(race.last_size);
    case Outlook::falls_back:
      return "only at some sizes";
    case Outlook::slow_link:
      return "never: transfers";
    case Outlook::slower_device:
      return "never: lower roof";
    default:
      return describe_ratio(*race.last);
  }
}

std::string sentence_for(const std::string& scenario, const Race& race) {
  if (race.outlook == Outlook::level && !is_tie(race)) {
    return fmt::format("{} the times{} scatter too widely to compare.", scenario,
                       race.has_n ? " at n = " + format_size(race.last_size) : "");
  }
  if (race.sizes == 1 && race.outlook != Outlook::slow_link) {
    std::string text = fmt::format("{} it is {}", scenario, describe_ratio(*race.last));
    if (race.crossover.repaid_after_runs > 1) {
      text += fmt::format("; {} runs on resident data repay the transfers",
                          *race.crossover.repaid_after_runs);
    }
    return text + ".";
  }
  if (race.crossover.size) {
    const std::string start =
        race.gap_from ? fmt::format("somewhere between n = {} and", format_size(*race.gap_from))
                      : "n =";
    return fmt::format("{} it wins {}from {} {} ({} at {}).", scenario,
                       race.outlook == Outlook::always_wins ? "at every size measured, " : "",
                       start, format_size(*race.crossover.size), describe_ratio(*race.last),
                       format_size(race.last_size));
  }
  return fmt::format("{}: {}.", scenario, race.crossover.reason);
}

DeviceVerdict judge(const ResultIndex& index, const Series& series) {
  const Race resident = run_race(index, series, Scenario::resident);
  const Race round_trip = run_race(index, series, Scenario::round_trip);
  const Race cold = run_race(index, series, Scenario::cold);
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

std::string title_of(const Contest& contest) {
  std::string title = contest.workload;
  if (contest.variant != "tuned" && contest.variant != "default") title += " " + contest.variant;
  if (contest.precision != Precision::f32) title += " " + name_of(contest.precision);
  if (contest.transfer != Transfer::pinned && contest.transfer != Transfer::none) {
    title += " " + name_of(contest.transfer);
  }
  return title;
}

/// A device's round trip at the largest size at which it can be held against the baseline.
struct Entrant {
  const Series* series;
  const Case* leading;
  std::optional<Comparison> round_trip;
};

/// Those that were compared come first, by their speed-up; then those that only ran.
double merit(const Entrant& entrant) {
  if (entrant.round_trip) return entrant.round_trip->speedup;
  if (entrant.leading == nullptr) return -std::numeric_limits<double>::infinity();
  return -entrant.leading->total->median_s / std::max<std::int64_t>(1, entrant.leading->key.size);
}

void name_winner(const Entrant& best, Verdict& verdict) {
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

Verdict verdict_on(const ResultIndex& index, const Contest& contest) {
  const Device* baseline = index.baseline_device(contest.workload);
  Verdict verdict{.workload = contest.workload, .title = title_of(contest)};
  if (baseline != nullptr) verdict.baseline = baseline->id;

  std::vector<Entrant> entrants;
  for (const Series& series : contest.series) {
    if (series.device == baseline && contest.series.size() > 1) continue;
    Entrant& entrant = entrants.emplace_back(Entrant{&series, leading_case(index, series)});
    if (entrant.leading != nullptr) {
      entrant.round_trip = compare_with_baseline(index, *entrant.leading, Scenario::round_trip);
    }
  }
  std::ranges::stable_sort(entrants, std::greater<>(), merit);
  for (const Entrant& entrant : entrants) verdict.devices.push_back(judge(index, *entrant.series));
  if (!entrants.empty()) name_winner(entrants.front(), verdict);
  return verdict;
}

std::vector<Verdict> find_verdicts(const Result& result) {
  const ResultIndex index(result);
  std::vector<Verdict> verdicts;
  for (const Contest& contest : all_contests(index)) verdicts.push_back(verdict_on(index, contest));
  return verdicts;
}

}  // namespace clcompare
