#include "report/phase_table.hpp"

#include <algorithm>
#include <cmath>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare::report {
namespace {

/// The cases of the devices that can be ranked at this size.
std::vector<const Case*> ranked_cases(const CommonBenchmark& common, std::int64_t size) {
  std::vector<const Case*> ranked;
  for (const auto& entry : common.entries) {
    for (const Series& series : entry.judged->benchmark.series) {
      const Case* measured = case_at(series, size);
      if (measured != nullptr && is_rankable(*series.device, *measured)) ranked.push_back(measured);
    }
  }
  return ranked;
}

/// The time that fills a bar. A straggler's bar is cut, or it would squash those that contend.
double full_bar_s(const CommonBenchmark& common, std::int64_t size) {
  std::vector<double> totals_s;
  for (const Case* measured : ranked_cases(common, size))
    totals_s.push_back(measured->total->median_s);
  std::ranges::sort(totals_s);
  constexpr double straggler_factor = 4;
  while (totals_s.size() > 2 && totals_s.back() > straggler_factor * totals_s[1])
    totals_s.pop_back();
  return totals_s.empty() ? 0 : totals_s.back();
}

/// The round trip gives the bar its length, and the phases share that out.
std::vector<double> bar_of(const Case& measured, double full_s) {
  std::vector<double> parts{copies_s(measured), measured.kernel->median_s, 0};
  if (measured.to_device && measured.readback)
    parts = {measured.to_device->median_s, measured.kernel->median_s, measured.readback->median_s};
  const double scale = measured.total->median_s / full_s / (parts[0] + parts[1] + parts[2]);
  for (double& part : parts) part *= scale;
  return parts;
}

Cell ratio_of(const ResultIndex& index, const Device& device, const Case& measured) {
  if (is_implausible(device, measured)) return {"implausible", Tone::bad};
  if (index.baseline_device(measured.key.workload) == &device) return {"baseline", Tone::faint};
  const auto comparison = compare_with_baseline(index, measured, Scenario::round_trip);
  if (!comparison) return {"-"};
  if (comparison->standing == Comparison::Standing::level) return {describe_ratio(*comparison)};
  return {describe_ratio(*comparison), comparison->speedup > 1 ? Tone::good : Tone::bad};
}

}  // namespace

double fastest_round_trip_s(const CommonBenchmark& common, std::int64_t size) {
  double fastest_s = HUGE_VAL;
  for (const Case* measured : ranked_cases(common, size))
    fastest_s = std::min(fastest_s, best_round_trip(*measured).median_s);
  return fastest_s;
}

std::vector<Column> phase_columns(const CommonBenchmark& common) {
  const Device* baseline = common.entries.front().run->index.baseline_device(common.workload);
  std::string against = "vs baseline";
  if (baseline != nullptr && common.entries.size() == 1)
    against = "vs " + baseline->id + (baseline->type == DeviceType::cpu ? " kernel" : "");
  return {{"device", Column::Kind::text},
          {"", Column::Kind::bar},
          {"to device"},
          {"kernel"},
          {"readback"},
          {"total"},
          {against}};
}

std::string explain_sum_of_phases(const Case& measured) {
  if (!is_timed(measured) || !measured.to_device || !measured.readback) return "";
  const double sum_s =
      measured.to_device->median_s + measured.kernel->median_s + measured.readback->median_s;
  if (std::abs(sum_s / measured.total->median_s - 1) <= 0.05) return "";
  return "The phases need not add up: each is timed alone, with a wait of its own, and the total "
         "is a separate round trip with one wait.";
}

Row phase_row(const CommonBenchmark& common, const CommonBenchmark::Entry& entry,
              const Case& measured) {
  const Run& run = *entry.run;
  const Device& device = run.index.device(measured.key.device);
  Row row{{device_cell(run, device.id), {}}, subject_of(run, common.workload, device.id)};
  if (device.id == entry.judged->verdict.baseline) {  // It stays beside whichever device is chosen.
    for (const auto& [id, place] : run.places) row.subject.devices.push_back(place);
  }
  if (!is_timed(measured)) {
    row.cells.resize(6, {"-"});
    row.cells[1] = {};
    row.cells.push_back(
        {name_of(measured.status), is_failure(measured.status) ? Tone::bad : Tone::faint});
    return row;
  }
  const auto copy = [&](const std::optional<Timing>& timing) -> Cell {
    if (measured.zero_copy) return {"zero-copy"};
    return {timing && timing->median_s > 0 ? format_seconds(timing->median_s) : "-"};
  };
  row.cells.insert(row.cells.end(), {copy(measured.to_device),
                                     {format_seconds(measured.kernel->median_s)},
                                     copy(measured.readback),
                                     {format_seconds(measured.total->median_s), Tone::strong},
                                     ratio_of(run.index, device, with_copies_only(measured))});
  if (!is_implausible(device, measured))
    row.bar = bar_of(measured, full_bar_s(common, measured.key.size));
  return row;
}

std::optional<Row> mapped_row(const CommonBenchmark& common, const CommonBenchmark::Entry& entry,
                              const Case& measured) {
  const ResultIndex& index = entry.run->index;
  const Device& device = index.device(measured.key.device);
  if (!is_rankable(device, measured) || !is_judged_mapped(measured)) return std::nullopt;
  const double total_s = measured.mapped_total->median_s;
  Row row = phase_row(common, entry, measured);
  row.cells[0].text += " mapped";
  row.cells.resize(2);
  row.cells.insert(row.cells.end(), {{"-"},
                                     {"-"},
                                     {"-"},
                                     {format_seconds(total_s), Tone::strong},
                                     ratio_of(index, device, measured)});
  row.bar = {0, total_s / full_bar_s(common, measured.key.size), 0};
  return row;
}

}  // namespace clcompare::report
