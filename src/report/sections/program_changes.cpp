// A whole program's rows side by side, and what was compared of its results.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/program_rows.hpp"

namespace clcompare::report {
namespace {

constexpr std::size_t most_brief_changes = 8;

Cell change_cell(double old_s, double new_s) {
  if (old_s == new_s) return {"-"};
  return {(new_s > old_s ? "+" : "-") + format_seconds(std::abs(new_s - old_s))};
}

Table table_of_rows(const Result& result) {
  Table table{{{"where", Column::Kind::text}}};
  std::vector<std::vector<TimeRow>> columns;
  double longest_s = 0;
  for (const ProgramTrace& trace : result.traces) {
    if (!has_times(trace)) continue;
    table.columns.push_back({trace.label});
    columns.push_back(time_rows(trace));
    longest_s = std::max(longest_s, total_s(trace.phases));
  }
  const bool has_change = result.kind != ResultKind::program && columns.size() == 2;
  if (has_change) table.columns.push_back({"change"});
  for (std::size_t i = 0; !columns.empty() && i < columns.front().size(); ++i) {
    Row row{{{columns.front()[i].label}}};
    bool is_shown = false;
    for (const auto& column : columns) {
      row.cells.push_back({column[i].seconds > 0 ? format_seconds(column[i].seconds) : "-"});
      is_shown |= column[i].seconds >= 0.002 * longest_s;
    }
    if (has_change) row.cells.push_back(change_cell(columns[0][i].seconds, columns[1][i].seconds));
    if (is_shown) table.rows.push_back(row);
  }
  return table;
}

/// The largest change first.
void add_kernel_changes(const Result& result, Card& card) {
  const ProgramTrace& before = result.traces.front();
  const ProgramTrace& after = result.traces.back();
  const auto seconds = [](const ProgramTrace& trace, const std::string& name) {
    const KernelPhases* kernel = kernel_named(trace, name);
    return kernel == nullptr ? 0 : kernel->phases.kernels_s;
  };
  auto names = timed_kernel_names(result.traces);
  std::ranges::stable_sort(names, std::greater<>(), [&](const std::string& name) {
    return std::abs(seconds(after, name) - seconds(before, name));
  });
  Table brief{
      {{"kernel", Column::Kind::text}, {before.label}, {after.label}, {"change"}, {"launches"}}};
  Table rest = brief;
  for (const std::string& name : names) {
    Row row{{{name}}};
    std::vector<std::string> launches;
    for (const ProgramTrace* trace : {&before, &after}) {
      const KernelPhases* kernel = kernel_named(*trace, name);
      row.cells.push_back({kernel == nullptr ? "-" : format_seconds(kernel->phases.kernels_s)});
      launches.push_back(std::to_string(kernel == nullptr ? 0 : kernel->launches));
    }
    row.cells.push_back(change_cell(seconds(before, name), seconds(after, name)));
    row.cells.push_back({launches[0] == launches[1] ? launches[0] : join(launches, " to ")});
    (brief.rows.size() < most_brief_changes ? brief : rest).rows.push_back(row);
  }
  brief.notes = {"These are of each version's median run, so a small change may be noise."};
  if (!rest.rows.empty())
    brief.notes.push_back(fmt::format("--detail shows {} more.", rest.rows.size()));
  card.blocks.push_back({brief});
  if (!rest.rows.empty()) card.blocks.push_back({rest, Depth::detail});
}

void add_checked_outputs(const Result& result, Card& card) {
  Table table{{{"output", Column::Kind::text},
               {"of", Column::Kind::text},
               {"against", Column::Kind::text},
               {"compared"},
               {"values that moved"},
               {"results"}}};
  std::int64_t skipped = 0;
  for (const ProgramTrace& trace : result.traces) {
    std::int64_t own_skipped = 0;
    for (const CheckedOutput& output : trace.outputs) {
      own_skipped += output.skipped_readbacks;
      table.rows.push_back({{{output_name(output)},
                             {trace.label},
                             {trace.checked_against},
                             {format_bytes(output.bytes)},
                             {std::to_string(output.moved)},
                             {name_of(output.check)}}});
    }
    skipped = std::max(skipped, own_skipped);
  }
  if (skipped > 0) {
    add_text(card, fmt::format("{} had no counterpart on the other side, and went uncompared.",
                               counted(skipped, "readback")));
  }
  if (!table.rows.empty()) card.blocks.push_back({table, Depth::detail});
}

}  // namespace

Section program_changes_section(const Runs& runs) {
  Section section{"rows", "Side by side"};
  for (const Run* run : runs) {
    const Result& result = run->result;
    const Table rows = table_of_rows(result);
    if (!rows.rows.empty()) section.cards.push_back({.title = run->label, .blocks = {{rows}}});
    if (result.kind != ResultKind::program && std::ranges::count_if(result.traces, has_times) == 2)
      add_kernel_changes(result, section.cards.emplace_back(Card{run->label}));
    add_checked_outputs(result, section.cards.emplace_back(Card{run->label}));
  }
  return section;
}

}  // namespace clcompare::report
