// The three phases and the rest of a whole program, on each device or in each version.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"
#include "report/answers/answers.hpp"
#include "report/program_rows.hpp"

namespace clcompare::report {
namespace {

constexpr std::size_t most_brief_kernels = 5;

std::vector<Column> columns_of_phases(const Run& run) {
  return {{run.result.kind == ResultKind::program ? "device" : "version", Column::Kind::text},
          {"", Column::Kind::bar},
          {"to device"},
          {"kernels"},
          {"readback"},
          {"the rest"},
          {"total"}};
}

Row row_of_phases(const Run& run, const ProgramTrace& trace, const Phases& phases, double full_s) {
  Row row{{device_cell(run, trace.label), {}}};
  for (const double seconds :
       {phases.to_device_s, phases.kernels_s, phases.readback_s, phases.rest_s}) {
    row.cells.push_back({seconds >= 1e-9 ? format_seconds(seconds) : "-"});
    row.bar.push_back(full_s > 0 ? seconds / full_s : 0);
  }
  row.cells.push_back({format_seconds(total_s(phases)), Tone::strong});
  return row;
}

Cell standing_of(const ProgramTrace& trace) {
  if (trace.status != ProgramStatus::ok) return {name_of(trace.status), Tone::bad};
  constexpr std::array tones{Tone::good, Tone::good, Tone::warning, Tone::bad};
  return {name_of(trace.check), tones.at(static_cast<std::size_t>(trace.check))};
}

Table table_of_program(const Run& run) {
  Table table{columns_of_phases(run)};
  table.columns.push_back({"results"});
  double full_s = 0;
  for (const ProgramTrace& trace : run.result.traces)
    full_s = std::max(full_s, total_s(trace.phases));
  for (const ProgramTrace& trace : run.result.traces) {
    Row& row = table.rows.emplace_back(row_of_phases(run, trace, trace.phases, full_s));
    if (!has_times(trace)) row.cells.back() = {"-"};
    row.cells.push_back(standing_of(trace));
  }
  if (full_s > 0)
    table.notes = {
        "A bar shows ▓ copying to the device, █ the kernels, ░ reading back, and · the rest."};
  return table;
}

Table table_of_kernels(const Run& run, const std::vector<std::string>& names, double full_s) {
  Table table{columns_of_phases(run)};
  table.columns.insert(table.columns.begin(), {"kernel", Column::Kind::text});
  table.columns.push_back({"launches", Column::Kind::extra_figure});
  for (const std::string& name : names) {
    const std::size_t first = table.rows.size();
    for (const ProgramTrace& trace : run.result.traces) {
      const KernelPhases* kernel = kernel_named(trace, name);
      if (kernel == nullptr) continue;
      Row& row = table.rows.emplace_back(row_of_phases(run, trace, kernel->phases, full_s));
      row.cells.insert(row.cells.begin(), {name});
      row.cells.push_back({std::to_string(kernel->launches)});
      row.repeats = table.rows.size() > first + 1 ? 1 : 0;
    }
  }
  return table;
}

Card card_of_kernels(const Run& run) {
  const auto names = timed_kernel_names(run.result.traces);
  if (names.empty()) return {};
  double full_s = 0;
  for (const ProgramTrace& trace : run.result.traces) {
    if (const KernelPhases* kernel = kernel_named(trace, names.front()))
      full_s = std::max(full_s, total_s(kernel->phases));
  }
  const auto cut =
      names.size() <= most_brief_kernels + 1 ? names.end() : names.begin() + most_brief_kernels;
  Table brief = table_of_kernels(run, {names.begin(), cut}, full_s);
  brief.notes = {
      "A copy counts for the next launch, a readback for the last, and the rest is launching."};
  if (cut != names.end())
    brief.notes.push_back(fmt::format("--detail shows {} more.", names.end() - cut));
  Card card{.title = labelled(run, "Each kernel"), .blocks = {{brief}}};
  if (cut != names.end())
    card.blocks.push_back({table_of_kernels(run, {cut, names.end()}, full_s), Depth::detail});
  return card;
}

std::string describe_pairs(const EditComparison& comparison) {
  const std::string range = describe_speedup(comparison, *comparison.low) + " to " +
                            describe_speedup(comparison, *comparison.high);
  return fmt::format(
      "In {} of runs, {} was from {} than {}{}.", counted(comparison.pairs, "pair"), comparison.b,
      range, comparison.a,
      comparison.pairs < samples_for_95_percent ? "" : ", with at least 95% confidence");
}

void add_notes_on_runs(const Run& run, Card& card) {
  std::vector<std::string> builds;
  for (const ProgramTrace& trace : run.result.traces) {
    if (has_times(trace)) {
      builds.push_back(fmt::format("{} and then {} {}", format_seconds(trace.first_build_s),
                                   format_seconds(trace.split.building_s),
                                   side_place(run.result, trace.label)));
    }
    if (run.is_private && !trace.build_log.empty() && trace.status != ProgramStatus::ok)
      add_reason(card, {trace.label}, "The compiler's log says:\n" + trace.build_log);
  }
  for (const EditComparison& comparison : run.result.comparisons) {
    if (has_speedup(comparison) && comparison.pairs > 1) add_text(card, describe_pairs(comparison));
    if (comparison.pairs == 1)
      add_text(card, fmt::format("There was only one timed pair of {} and {}.", comparison.a,
                                 comparison.b));
  }
  if (!builds.empty()) {
    add_text(card,
             "The times are medians of warm runs, and leave out the first. From the first "
             "run to a warm one, building took " +
                 join(builds, ", and ") + ".");
  }
}

}  // namespace

Section program_phases_section(const Runs& runs) {
  Section section{"phases", "Where the time goes"};
  for (const Run* run : runs) {
    if (run->result.traces.empty()) continue;
    add_notes_on_runs(*run, section.cards.emplace_back(
                                Card{.title = run->label, .blocks = {{table_of_program(*run)}}}));
    if (run->result.kind == ResultKind::program) section.cards.push_back(card_of_kernels(*run));
  }
  return section;
}

}  // namespace clcompare::report
