#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

struct BarPart {
  const char* name;
  const char* glyph;
  Ink ink;
};
constexpr std::array<BarPart, 3> phases{{{"to device", "▓", Ink::to_device},
                                         {"kernel", "█", Ink::kernel},
                                         {"readback", "░", Ink::readback}}};

constexpr const char* cut_mark = "»";

struct Column {
  int width;
  Align align;
};
/// To device, kernel, readback, total, the ratio, the intensity, and the share of the roof.
constexpr std::array<Column, 7> columns{{{10, Align::right},
                                         {9, Align::right},
                                         {10, Align::right},
                                         {9, Align::right},
                                         {15, Align::right},
                                         {8, Align::right},
                                         {14, Align::right}}};
constexpr int columns_width = 75;

/// A narrow page leaves out the last two columns, which the sentences restate.
constexpr std::size_t narrow_columns = 5;
constexpr int narrow_columns_width = 53;
constexpr int total_and_ratio_width = 24;
constexpr int shortest_bar = 6;

/// The page's room to the left of the columns, for a device's id and its bar.
struct Margin {
  int label_width;
  int bar_width;
  std::size_t column_count;
  std::size_t first_column = 0;
};

void print_row(TerminalPage& page, Row left, const Margin& margin, const Row& figures) {
  int used = 0;
  for (const Cell& cell : left) used += width_of(cell.text);
  left.push_back({padded("", margin.label_width + margin.bar_width - used)});
  for (std::size_t i = margin.first_column; i < margin.column_count; ++i) {
    const Column& column = columns.at(i);
    left.push_back({" " + padded(figures[i].text, column.width - 1, column.align), figures[i].ink});
  }
  page.line(left);
}

/// The round trip gives the bar its length, and the phases share that out.
Row bar_of(const Case& measured, double longest_s, int width) {
  std::array<double, 3> parts_s{copies_s(measured), measured.kernel->median_s, 0};
  if (measured.to_device && measured.readback) {
    parts_s = {measured.to_device->median_s, measured.kernel->median_s,
               measured.readback->median_s};
  }
  const double sum_s = parts_s[0] + parts_s[1] + parts_s[2];
  const bool is_cut = measured.total->median_s > longest_s;
  const long length =
      is_cut ? width - 1 : std::max(1L, std::lround(width * measured.total->median_s / longest_s));
  Row bar;
  for (const BarPart& phase : phases) bar.push_back({"", phase.ink});
  for (long cell = 0; cell < length; ++cell) {
    const auto largest = std::ranges::max_element(parts_s) - parts_s.begin();
    bar[largest].text += phases.at(largest).glyph;
    parts_s.at(largest) -= sum_s / length;
  }
  if (is_cut) bar.push_back({cut_mark});
  return bar;
}

Cell ratio_of(const ResultIndex& index, const Device& device, const Case& measured) {
  if (is_implausible(device, measured)) return {"implausible", Ink::bad};
  if (index.baseline_device(measured.key.workload) == &device) return {"baseline", Ink::faint};
  const auto comparison = compare_with_baseline(index, measured, Scenario::round_trip);
  if (!comparison) return {"-"};
  if (comparison->standing == Comparison::Standing::level) return {describe_ratio(*comparison)};
  return {describe_ratio(*comparison), comparison->speedup > 1 ? Ink::good : Ink::bad};
}

Row figures_of(const ResultIndex& index, const Device& device, const Case& measured) {
  const auto copy = [&](const std::optional<Timing>& timing) -> Cell {
    if (measured.zero_copy) return {"zero-copy"};
    return {timing && timing->median_s > 0 ? format_seconds(timing->median_s) : "-"};
  };
  Row row{copy(measured.to_device),
          {format_seconds(measured.kernel->median_s)},
          copy(measured.readback),
          {format_seconds(measured.total->median_s), Ink::bold},
          ratio_of(index, device, measured),
          {"-"},
          {"-"}};
  if (measured.flops && measured.bytes > 0.0) {
    const double intensity = *measured.flops / *measured.bytes;
    row[5].text = intensity < 1e6 ? format_number(intensity) : fmt::format("{:.0e}", intensity);
  }
  const auto placement = place_on_roofline(device, measured);
  if (placement && !is_implausible(device, measured)) {
    row[6].text = fmt::format("{} {}", format_share(placement->share_of_roof),
                              padded(name_of(placement->kernel_bound), width_of("compute")));
  }
  return row;
}

/// The time that fills a bar. A straggler's bar is cut, or it would squash those that contend.
double full_bar_s(const Benchmark& benchmark, std::int64_t size) {
  std::vector<double> totals_s;
  for (const Series& series : benchmark.series) {
    const Case* measured = case_at(series, size);
    if (measured != nullptr && is_timed(*measured) && !is_implausible(*series.device, *measured)) {
      totals_s.push_back(measured->total->median_s);
    }
  }
  std::ranges::sort(totals_s);
  constexpr double straggler_factor = 4;
  while (totals_s.size() > 2 && totals_s.back() > straggler_factor * totals_s[1])
    totals_s.pop_back();
  return totals_s.empty() ? 0 : totals_s.back();
}

Row headings_for(const ResultIndex& index, const std::string& workload) {
  std::string against;
  if (const Device* baseline = index.baseline_device(workload)) {
    against = "vs " + baseline->id + (baseline->type == DeviceType::cpu ? " kernel" : "");
  }
  Row headings;
  for (const char* heading : {phases[0].name, phases[1].name, phases[2].name, "total",
                              against.c_str(), "FLOP/B", "of its roof"}) {
    headings.push_back({heading, Ink::faint});
  }
  return headings;
}

void print_case(TerminalPage& page, const ResultIndex& index, const Case& measured, Row left,
                double longest_s, const Margin& margin) {
  const Device& device = index.device(measured.key.device);
  if (!is_timed(measured)) {
    left.push_back({name_of(measured.status), is_failure(measured.status) ? Ink::bad : Ink::faint});
    return page.line(left);
  }
  if (!is_implausible(device, measured))
    std::ranges::copy(bar_of(measured, longest_s, margin.bar_width), std::back_inserter(left));
  print_row(page, left, margin, figures_of(index, device, measured));
}

void print_size(TerminalPage& page, const ResultIndex& index, const Benchmark& benchmark,
                std::int64_t size, const Margin& margin) {
  const double longest_s = full_bar_s(benchmark, size);
  print_row(page,
            {{benchmark.series.front().cases.front()->has_n ? "  n = " + format_size(size) : ""}},
            margin, headings_for(index, benchmark.workload));
  for (const Series& series : benchmark.series) {
    if (const Case* measured = case_at(series, size)) {
      print_case(page, index, *measured, {{padded("  " + series.device->id, margin.label_width)}},
                 longest_s, margin);
    }
  }
}

/// At the verdict's size, or else where the device got to.
const Case& case_for_overview(const ResultIndex& index, const Series& series,
                              const Verdict& verdict) {
  const Case* measured = verdict.size ? case_at(series, *verdict.size) : nullptr;
  if (measured != nullptr && measured->status != Status::skipped) return *measured;
  const Case* leading = leading_case(index, series);
  return leading != nullptr ? *leading : *series.cases.front();
}

/// Of a sweep: the size of the verdict, and the largest that a device reached beyond it.
std::set<std::int64_t> sizes_to_show(const ResultIndex& index, const Benchmark& benchmark,
                                     const Verdict& verdict, bool show_all) {
  std::set<std::int64_t> all;
  std::set<std::int64_t> chosen;
  const Device* baseline = index.baseline_device(benchmark.workload);
  std::optional<std::int64_t> farthest;
  for (const Series& series : benchmark.series) {
    for (const Case* measured : series.cases) {
      if (!is_timed(*measured)) continue;
      all.insert(measured->key.size);
      if (series.device != baseline) farthest = std::max(farthest.value_or(0), measured->key.size);
      if (is_implausible(*series.device, *measured)) chosen.insert(measured->key.size);
    }
  }
  const bool is_sweep = std::ranges::any_of(
      benchmark.series, [](const Series& series) { return series.cases.size() > few_sizes; });
  if (show_all || !is_sweep || all.empty()) return all;

  if (farthest) chosen.insert(*farthest);
  if (verdict.size) chosen.insert(*verdict.size);
  for (const Series& series : benchmark.series) {
    const bool is_shown = std::ranges::any_of(chosen, [&](std::int64_t size) {
      const Case* measured = case_at(series, size);
      return measured != nullptr && is_timed(*measured);
    });
    const Case* leading = leading_case(index, series);
    if (!is_shown && leading != nullptr) chosen.insert(leading->key.size);
  }
  return chosen;
}

}  // namespace

void print_legend(TerminalPage& page) {
  const std::array meanings{" copying to the device, ", " the kernel, and ", " copying back."};
  Row legend{{"A bar shows the time for "}};
  for (std::size_t i = 0; i < phases.size(); ++i) {
    legend.push_back({phases.at(i).glyph, phases.at(i).ink});
    legend.push_back({meanings.at(i)});
  }
  page.gap();
  page.line(legend);
  page.paragraph({}, {fmt::format("Shorter is faster, and {} marks a bar cut short. n is the size "
                                  "of the problem; 1Ki is 1024, and 1Mi is 1024Ki.",
                                  cut_mark),
                      Ink::faint});
}

void print_overview(TerminalPage& page, const StudiedRun& run) {
  constexpr int size_width = 7;
  int title_width = 0;
  int device_width = 0;
  for (const Verdict& verdict : run.verdicts)
    title_width = std::max(title_width, width_of(verdict.title));
  for (const Device& device : run.index.result().devices)
    device_width = std::max(device_width, width_of(device.id) + 1);
  const auto label = [&](const std::string& title, const std::string& size,
                         const std::string& device, Ink ink) {
    return Row{{padded(title, title_width), ink == Ink::plain ? Ink::bold : ink},
               {padded(size, size_width, Align::right) + "  " + padded(device, device_width), ink}};
  };
  const int label_width = title_width + size_width + 2 + device_width;
  const int room = page.style().columns - label_width;
  const bool has_phases = room >= narrow_columns_width + shortest_bar;
  const Margin margin{
      label_width,
      std::max(shortest_bar, room - (has_phases ? narrow_columns_width : total_and_ratio_width)),
      narrow_columns, has_phases ? 0 : phases.size()};
  page.gap();
  print_row(page, label("workload", "n", "device", Ink::faint), margin,
            headings_for(run.index, run.benchmarks.front().workload));
  bool has_other_sizes = false;
  for (std::size_t i = 0; i < run.benchmarks.size(); ++i) {
    const Case* above = nullptr;
    for (const Series& series : run.benchmarks[i].series) {
      const Case& measured = case_for_overview(run.index, series, run.verdicts[i]);
      const bool has_own_size = above == nullptr || above->key.size != measured.key.size;
      print_case(page, run.index, measured,
                 label(above == nullptr ? run.verdicts[i].title : "",
                       has_own_size ? size_cell(measured) : "", series.device->id, Ink::plain),
                 full_bar_s(run.benchmarks[i], measured.key.size), margin);
      has_other_sizes |= above != nullptr && has_own_size;
      above = &measured;
    }
  }
  if (has_other_sizes)
    page.paragraph({}, {"A slow device stops at a smaller n. Its bar and its ratio are against the "
                        "baseline at that n.",
                        Ink::faint});
}

void print_phases(TerminalPage& page, const ResultIndex& index, const Benchmark& benchmark,
                  const Verdict& verdict) {
  int label_width = width_of(native_id);
  for (const Series& series : benchmark.series) {
    label_width = std::max(label_width, width_of(series.device->id));
  }
  label_width += 3;
  constexpr int longest_bar = 40;
  const int room = page.style().columns - label_width;
  const bool is_narrow = room < columns_width + shortest_bar;
  const Margin margin{label_width,
                      std::clamp(room - (is_narrow ? narrow_columns_width : columns_width),
                                 shortest_bar, longest_bar),
                      is_narrow ? narrow_columns : columns.size()};
  for (const std::int64_t size : sizes_to_show(index, benchmark, verdict, page.style().detail)) {
    print_size(page, index, benchmark, size, margin);
  }
}

}  // namespace clcompare
