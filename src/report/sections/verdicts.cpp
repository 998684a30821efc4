// Who wins each workload, by how much, and from which size.

#include <algorithm>

#include "report/run.hpp"

namespace clcompare::report {
namespace {

/// What a device wins comes first.
Table headline_table(const Run& run) {
  using enum Column::Kind;
  const bool uses_maps = std::ranges::any_of(run.result.crossovers, &Crossover::uses_maps);
  Table table{{{"workload", workload}, {uses_maps ? "on a round trip" : "with the copies", text}}};
  for (const bool is_lost : {false, true}) {
    for (const auto& [benchmark, verdict] : run.benchmarks) {
      if (is_lost == verdict.is_loss)
        table.rows.push_back(
            {{{verdict.title, Tone::strong}, {verdict.headline}}, {verdict.workload}});
    }
  }
  return table;
}

Table scenario_table(const Runs& runs) {
  using enum Column::Kind;
  Table table{
      {{"workload", workload},
       {"device", text},
       {"on a round trip", text},
       {"with resident data", text},
       {"from a cold start", text},
       {"what limits it", text}},
      {},
      {"A round trip copies the input to the device, runs the kernel, and reads the output back. "
       "Resident data is on the device already. A cold start is a first round trip, with the time "
       "to open "
       "the device and build the kernel. A speed-up is that at the largest size compared."}};
  for (const CommonBenchmark& common : common_benchmarks(runs)) {
    const std::size_t first = table.rows.size();
    for (const auto& [run, judged] : common.entries) {
      for (const DeviceVerdict& one : judged->verdict.devices) {
        if (one.device == judged->verdict.baseline || judged->verdict.baseline.empty()) continue;
        table.rows.push_back({{{common.title, Tone::strong},
                               device_cell(*run, one.device),
                               {one.round_trip},
                               {one.resident},
                               {one.cold},
                               {one.bound}},
                              subject_of(*run, common.workload, one.device),
                              table.rows.size() > first ? 1U : 0U});
      }
    }
  }
  return table;
}

}  // namespace

Section verdicts_section(const Runs& runs) {
  Section section{
      "verdict", "Who wins",
      "Each device is compared with its machine's baseline, which is normally plain CPU code."};
  section.cards.push_back({.blocks = {{Chart{"speedups"}}}});
  for (const Run* run : runs) {
    if (run->benchmarks.size() > 1)
      section.cards.push_back({.title = run->label, .blocks = {{headline_table(*run)}}});
  }
  if (const Table table = scenario_table(runs); !table.rows.empty())
    section.cards.push_back(
        {"Does the device beat the baseline, and from which size?", {}, Depth::detail, {{table}}});
  return section;
}

}  // namespace clcompare::report
