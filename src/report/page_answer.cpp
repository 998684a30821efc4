#include "report/page_answer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "report/answer.hpp"
#include "report/inspection_text.hpp"

namespace clcompare {
namespace {

struct RunTime {
  std::size_t run = 0;
  const Timing* round_trip = nullptr;
};

/// The round trip of each run's fastest device at the common size, the shortest first.
std::vector<RunTime> best_round_trips(const CommonBenchmark& common) {
  std::vector<RunTime> times;
  for (const auto& entry : common.entries) {
    const Timing* best = nullptr;
    for (const Series& series : entry.benchmark.series) {
      for (const Case* measured : series.cases) {
        if (measured->key.size != common.size || !is_rankable(*series.device, *measured)) continue;
        const Timing& total = measured->total.value();
        if (best == nullptr || total.median_s < best->median_s) best = &total;
      }
    }
    if (best != nullptr) times.push_back({entry.run, best});
  }
  std::ranges::sort(times, {}, [](const RunTime& time) { return time.round_trip->median_s; });
  return times;
}

}  // namespace

Json answer_data(const ResultIndex& index) {
  const Answer answer = answer_of(index);
  return {{"headline", answer.headline},
          {"paragraphs", answer.paragraphs},
          {"next_step", answer.next_step},
          {"next_command", answer.next_command}};
}

Json finding_data(const ResultIndex& index, const Finding& finding) {
  return {{"title", title_of(finding.code)},
          {"code", name_of(finding.code)},
          {"stake", describe_stake(index, finding)},
          {"quotes", quoted_lines(index, finding)},
          {"message", finding.message},
          {"evidence", finding.evidence},
          {"advice", finding.advice}};
}

std::string describe_fastest_run(const std::vector<LabelledResult>& runs,
                                 const std::vector<CommonBenchmark>& benchmarks) {
  std::int64_t shared = 0;
  std::vector<std::int64_t> wins(runs.size());
  for (const CommonBenchmark& common : benchmarks) {
    const auto times = best_round_trips(common);
    if (times.size() < 2) continue;
    ++shared;
    if (times[0].round_trip->high_s < times[1].round_trip->low_s) ++wins[times[0].run];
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
      runs[most - wins.begin()].label, workloads);
}

}  // namespace clcompare
