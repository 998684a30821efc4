// The answer, what to do next, and what weakens the figures.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "report/run.hpp"

namespace clcompare::report {
namespace {

struct RunTime {
  const Run* run = nullptr;
  const Timing* round_trip = nullptr;
};

/// The round trip of each run's fastest device at the common size, the shortest first.
std::vector<RunTime> best_round_trips(const CommonBenchmark& common) {
  std::vector<RunTime> times;
  for (const auto& entry : common.entries) {
    const Timing* best = nullptr;
    for (const Series& series : entry.judged->benchmark.series) {
      const Case* measured = case_at(series, common.size.value_or(0));
      if (measured == nullptr || !is_rankable(*series.device, *measured)) continue;
      const Timing& round_trip = best_round_trip(*measured);
      if (best == nullptr || round_trip.median_s < best->median_s) best = &round_trip;
    }
    if (best != nullptr) times.push_back({entry.run, best});
  }
  std::ranges::sort(times, {}, [](const RunTime& time) { return time.round_trip->median_s; });
  return times;
}

/// Empty if no two runs timed the same work.
std::string describe_fastest_run(const Runs& runs) {
  std::int64_t shared = 0;
  std::vector<std::int64_t> wins(runs.size());
  for (const CommonBenchmark& common : common_benchmarks(runs)) {
    const auto times = best_round_trips(common);
    if (times.size() < 2) continue;
    ++shared;
    if (times[0].round_trip->high_s < times[1].round_trip->low_s)
      ++wins[std::ranges::find(runs, times[0].run) - runs.begin()];
  }
  if (shared == 0) return "";
  const auto most = std::ranges::max_element(wins);
  if (std::ranges::count(wins, *most) > 1) return "No run is ahead of the others overall.";
  std::string workloads = fmt::format("{} of the {} workloads", *most, shared);
  if (*most == shared)
    workloads = shared == 1 ? "the one workload" : fmt::format("all {} workloads", shared);
  return fmt::format(
      "The machine of the run \"{}\" has the fastest device in {} that the runs share, at the "
      "largest size that they all ran.",
      runs[most - wins.begin()]->label, workloads);
}

void add_warnings(const Run& run, Card& card) {
  const auto warn = [&](const std::string& text, Tone tone) {
    card.blocks.push_back({Warning{labelled(run, text), tone}});
  };
  const auto& cases = run.result.cases;
  const auto failed = std::ranges::count_if(cases, is_failure, &Case::status);
  if (failed > 0 && !run.benchmarks.empty())
    warn(counted(failed, "case") + " failed; the reasons are under \"Failed and skipped\".",
         Tone::bad);
  const auto implausible = std::ranges::count_if(cases, [&](const Case& measured) {
    return is_implausible(run.index.device(measured.key.device), measured);
  });
  if (implausible > 0) {
    warn(fmt::format(
             "implausible-timing: {} ran faster than the hardware allows, and earned no speed-up.",
             counted(implausible, "case")),
         Tone::bad);
  }
  for (const std::string& caveat : caveats(run.index)) warn(caveat, Tone::warning);
  for (const std::string& warning : run.result.warnings) warn(warning, Tone::warning);
  if (!run.is_private && !source_notice(run.result).empty())
    add_text(card, labelled(run, source_notice(run.result)), Tone::faint);
}

}  // namespace

Section answer_section(const Runs& runs) {
  Section section{"answer", "Answer"};
  add_text(section.cards.emplace_back(), describe_fastest_run(runs), Tone::strong);
  for (const Run* run : runs) {
    Card& card = section.cards.emplace_back(Card{run->label});
    add_text(card, run->answer.headline, Tone::strong);
    for (const std::string& paragraph : run->answer.paragraphs) add_text(card, paragraph);
    // Several runs come from several places, and the user stands in one.
    if (runs.size() == 1 && !run->answer.next.step.empty())
      card.blocks.push_back({run->answer.next});
    for (const std::string& point : run->answer.points)
      add_text(section.cards.emplace_back(), point);
    if (run->benchmarks.size() < 2) continue;
    for (const auto& [benchmark, verdict] : run->benchmarks) {
      add_text(section.cards.emplace_back(
                   Card{labelled(*run, verdict.title), {verdict.workload}, Depth::chosen}),
               verdict.headline, Tone::strong);
    }
  }
  Card& warnings = section.cards.emplace_back();
  for (const Run* run : runs) add_warnings(*run, warnings);
  return section;
}

}  // namespace clcompare::report
