// The times of all workloads and runs in one table, each at one size.

#include <algorithm>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "report/phase_table.hpp"

namespace clcompare::report {
namespace {

/// At the common size, or else where the device got to.
const Case& case_for_overview(const Run& run, const Series& series, const CommonBenchmark& common) {
  const Case* measured = common.size ? case_at(series, *common.size) : nullptr;
  if (measured != nullptr && measured->status != Status::skipped) return *measured;
  const Case* leading = leading_case(run.index, series);
  return leading != nullptr ? *leading : *series.cases.front();
}

Cell against_fastest(const CommonBenchmark& common, const Device& device, const Case& measured,
                     const std::optional<Timing>& round_trip) {
  if (!is_rankable(device, measured)) return {"-"};
  const double fastest_s = fastest_round_trip_s(common, measured.key.size);
  const double total_s = round_trip->median_s;
  return {total_s == fastest_s ? "fastest" : format_factor(total_s / fastest_s)};
}

}  // namespace

Section overview_section(const Runs& runs) {
  const auto benchmarks = common_benchmarks(runs);
  if (benchmarks.empty() || !needs_overview(runs)) return {};
  Table table{phase_columns(benchmarks.front())};
  table.columns[2].kind = table.columns[4].kind = Column::Kind::extra_figure;
  table.columns.insert(table.columns.begin(), {{"workload", Column::Kind::workload}, {"n"}});
  if (runs.size() > 1) table.columns.push_back({"vs fastest"});
  bool has_other_sizes = false;
  bool has_mapped_rows = false;
  for (const CommonBenchmark& common : benchmarks) {
    const Case* above = nullptr;
    for (const auto& entry : common.entries) {
      for (const Series& series : entry.judged->benchmark.series) {
        const Case& measured = case_for_overview(*entry.run, series, common);
        const auto add = [&](Row row, const std::optional<Timing>& round_trip) {
          row.cells.insert(row.cells.begin(),
                           {{common.title, Tone::strong}, {size_cell(measured)}});
          if (above != nullptr) row.repeats = above->key.size == measured.key.size ? 2 : 1;
          if (runs.size() > 1)
            row.cells.push_back(against_fastest(common, *series.device, measured, round_trip));
          has_other_sizes |= row.repeats == 1;
          above = &measured;
          table.rows.push_back(std::move(row));
        };
        add(phase_row(common, entry, measured), measured.total);
        if (const auto mapped = mapped_row(common, entry, measured)) {
          add(*mapped, measured.mapped_total);
          has_mapped_rows = true;
        }
        if (const auto why = explain_sum_of_phases(measured); !why.empty()) table.notes = {why};
      }
    }
  }
  if (has_mapped_rows) table.notes.emplace_back(mapped_note);
  if (has_other_sizes)
    table.notes.emplace_back(
        "A slow device stops at a smaller n. Its bar and its ratio are against the baseline at "
        "that n.");
  table.notes.emplace_back(
      "--detail shows every size, and how near each kernel comes to its roof.");
  return {
      "times", runs.size() > 1 ? "Side by side" : "Times", phase_guide, {{.blocks = {{table}}}}};
}

}  // namespace clcompare::report
