// A card for each workload: where its time goes at each size, and how each device ran it.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/phase_table.hpp"

namespace clcompare::report {
namespace {

/// "matmul (tuned, f32, pinned), verified", with the weakest check behind any of its times.
std::string title_of_workload(const CommonBenchmark& common) {
  std::optional<Check> weakest;
  for (const auto& entry : common.entries) {
    for (const Series& series : entry.judged->benchmark.series) {
      for (const Case* measured : series.cases) {
        if (is_timed(*measured))
          weakest = std::max(weakest.value_or(measured->check), measured->check);
      }
    }
  }
  const Benchmark& first = common.entries.front().judged->benchmark;
  return fmt::format("{} ({}){}", first.workload,
                     describe_setting(first.variant, first.precision, first.transfer),
                     weakest ? ", " + name_of(*weakest) : "");
}

/// Adds the sizes that have a time, and marks those to show without --detail. Of a sweep those are
/// the size of the verdict, and the largest that each device reached if it is beyond or short of
/// that.
void add_sizes(const CommonBenchmark::Entry& entry, std::map<std::int64_t, bool>& sizes) {
  const auto& [benchmark, verdict] = *entry.judged;
  const bool is_sweep = std::ranges::any_of(
      benchmark.series, [](const Series& series) { return series.cases.size() > few_sizes; });
  std::int64_t farthest = 0;
  for (const Series& series : benchmark.series) {
    const Case* judged = case_at(series, verdict.size.value_or(0));
    const Case* leading =
        judged != nullptr && is_timed(*judged) ? judged : leading_case(entry.run->index, series);
    for (const Case* measured : series.cases) {
      if (!is_timed(*measured)) continue;
      sizes[measured->key.size] |=
          !is_sweep || measured == leading || is_implausible(*series.device, *measured);
      if (series.device->id != verdict.baseline) farthest = std::max(farthest, measured->key.size);
    }
  }
  if (farthest > 0) sizes[farthest] = true;
}

void add_roofline_cells(const Device& device, const Case& measured, Row& row) {
  std::string intensity = "-";
  if (is_timed(measured) && measured.flops && measured.bytes > 0.0) {
    const double ratio = *measured.flops / *measured.bytes;
    intensity = ratio < 1e6 ? format_number(ratio) : fmt::format("{:.0e}", ratio);
  }
  const auto place =
      is_rankable(device, measured) ? place_on_roofline(device, measured) : std::nullopt;
  row.cells.push_back({intensity});
  row.cells.push_back(
      {place ? format_share(place->share_of_roof) + " " + name_of(place->kernel_bound) : "-"});
}

Table size_table(const CommonBenchmark& common, std::int64_t size) {
  Table table{phase_columns(common)};
  table.columns.push_back({"FLOP/B", Column::Kind::extra_figure});
  table.columns.push_back({"of its roof", Column::Kind::extra_figure});
  bool has_mapped_rows = false;
  for (const auto& entry : common.entries) {
    for (const Series& series : entry.judged->benchmark.series) {
      const Case* measured = case_at(series, size);
      if (measured == nullptr) continue;
      if (const auto why = explain_sum_of_phases(*measured); !why.empty()) table.notes = {why};
      if (measured->has_n) table.columns[0].header = "n = " + format_size(size);
      add_roofline_cells(*series.device, *measured,
                         table.rows.emplace_back(phase_row(common, entry, *measured)));
      if (const auto mapped = mapped_row(common, entry, *measured)) {
        table.rows.emplace_back(*mapped).cells.resize(table.columns.size(), {"-"});
        has_mapped_rows = true;
      }
    }
  }
  if (has_mapped_rows) table.notes.emplace_back(mapped_note);
  const auto& meanings = common.entries.front().run->result.size_meanings;
  if (const auto found = meanings.find(common.workload); found != meanings.end())
    table.notes.insert(table.notes.begin(), "n counts: " + found->second + ".");
  return table;
}

void add_trials(const Series& series, const Cell& lead, Card& card) {
  std::set<std::pair<Tuning, Status>> rejected;
  for (const Case* measured : series.cases) {
    for (const Trial& trial : measured->trials) {
      const std::string name =
          "candidate " + (trial.tuning.empty() ? "the default" : format_tuning(trial.tuning));
      if (trial.status == Status::ok) {
        add_reason(card,
                   {fmt::format("{} takes {}{}{}", name, format_seconds(trial.kernel_s.value_or(0)),
                                at_size(*measured),
                                trial.tuning == measured->tuning ? ", and was chosen" : ""),
                    Tone::faint, lead},
                   "", Depth::detail);
      } else if (rejected.emplace(trial.tuning, trial.status).second) {
        const bool is_hidden_failure = is_failure(trial.status) && measured->status == Status::ok;
        add_reason(
            card,
            {fmt::format("{} was rejected{} ({})", name, at_size(*measured), name_of(trial.status)),
             is_failure(trial.status) ? Tone::warning : Tone::faint, lead},
            trial.reason, is_hidden_failure ? Depth::brief : Depth::detail);
      }
    }
  }
}

void add_printed(const Series& series, const Cell& lead, Card& card) {
  const auto printer = std::ranges::find_if(
      series.cases, [](const Case* measured) { return !trim(measured->printed).empty(); });
  if (printer == series.cases.end()) return;
  const std::string& printed = (*printer)->printed;
  constexpr int most_lines = 8;
  std::size_t end = 0;
  for (int line = 0; end < printed.size() && line < most_lines; ++line)
    end = std::min(printed.find('\n', end), printed.size() - 1) + 1;
  const char* more = end < printed.size() ? ", and more" : "";
  card.blocks.push_back({Paragraph{fmt::format("it printed this{}{}:", at_size(**printer), more),
                                   Tone::plain, lead}});
  card.blocks.push_back({Log{printed.substr(0, end)}});
  if (end < printed.size()) card.blocks.push_back({Log{printed.substr(end)}, Depth::detail});
}

void add_setup(const Case& leading, const Cell& lead, Card& card) {
  const bool is_native = leading.key.device == native_id;
  const auto note = [&](const std::string& text, bool is_brief) {
    card.blocks.push_back(
        {Paragraph{text, Tone::faint, lead}, is_brief ? Depth::brief : Depth::detail});
  };
  const std::string size = at_size(leading);
  if (!leading.build_options.empty()) note("built with " + leading.build_options, is_native);
  // A user wants to know which of their own candidates won; the suite's are detail.
  if (!leading.tuning.empty())
    note("it runs with " + format_tuning(leading.tuning) + size,
         !is_native && leading.key.variant == "default");
  if (const auto times = describe_launch_times(leading); !times.empty())
    note(fmt::format("its kernels{}: {}", size, times), true);
  // A user's own function may have fewer threads than they think; the suite's are detail.
  if (leading.cores_used)
    note(fmt::format("it keeps {} busy{}", format_cores(*leading.cores_used), size),
         is_native && !leading.source_hash.empty());
  if (!is_native) {
    note(fmt::format("start-up takes {} for the context, {} to build and {} more for the first run",
                     format_seconds(leading.context_s), format_seconds(leading.build_s),
                     format_seconds(leading.first_run_s)),
         false);
  }
  const Timing& kernel = *leading.kernel;
  note(fmt::format("the kernel's median{} lies between {} and {} ({}, {})", size,
                   format_seconds(kernel.low_s), format_seconds(kernel.high_s),
                   counted(kernel.samples_s.size(), "sample"), name_of(kernel.stopped)),
       false);
  if (!leading.tolerance.empty()) note("the check allows " + leading.tolerance, false);
}

/// `noted` holds the series that have their notes, since benchmarks share native's.
void add_devices(const CommonBenchmark::Entry& entry, std::set<const Case*>& noted, Card& card) {
  const Run& run = *entry.run;
  const auto& [benchmark, verdict] = *entry.judged;
  for (const Series& series : benchmark.series) {
    const std::size_t first = card.blocks.size();
    const Cell lead = device_cell(run, series.device->id);
    const auto judged =
        std::ranges::find(verdict.devices, series.device->id, &DeviceVerdict::device);
    if (judged != verdict.devices.end() && !judged->sentences.empty())
      card.blocks.push_back({Paragraph{join(judged->sentences, " "), Tone::plain, lead}});
    if (noted.insert(series.cases.front()).second) {
      add_trials(series, lead, card);
      add_printed(series, lead, card);
      if (const Case* leading = leading_case(run.index, series)) add_setup(*leading, lead, card);
    }
    for (std::size_t i = first; i < card.blocks.size(); ++i)
      card.blocks[i].subject = subject_of(run, "", series.device->id);
  }
}

}  // namespace

Section workloads_section(const Runs& runs) {
  Section section{"workloads", "Workloads", phase_guide};
  const Depth depth = needs_overview(runs) ? Depth::detail : Depth::brief;
  std::set<const Case*> noted;
  for (const CommonBenchmark& common : common_benchmarks(runs)) {
    Card& card = section.cards.emplace_back(
        Card{title_of_workload(common),
             {common.workload, {}, common.size ? format_size(*common.size) : ""},
             depth});
    std::map<std::int64_t, bool> sizes;
    for (const auto& entry : common.entries) add_sizes(entry, sizes);
    for (const auto& [size, is_brief] : sizes)
      card.blocks.push_back({size_table(common, size),
                             is_brief ? Depth::brief : Depth::detail,
                             {.size = format_size(size)}});
    card.blocks.push_back({Chart{"times", common.title}});
    for (const auto& entry : common.entries) add_devices(entry, noted, card);
  }
  return section;
}

}  // namespace clcompare::report
