#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/report/reports.hpp"
#include "clcompare/result/roof_kinds.hpp"

namespace clcompare {
namespace {

/// Quoted as RFC 4180 says. An apostrophe keeps a spreadsheet from running text as a formula.
std::string text_cell(std::string_view text) {
  std::string cell = printable(text);
  if (trim(cell).find_first_of("=+-@") == 0) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// Cells under their headers, so that the two cannot fall out of step.
struct CsvRow {
  std::vector<std::string> headers;
  std::vector<std::string> cells;

  void add(std::string header, std::string cell) {
    headers.push_back(std::move(header));
    cells.push_back(std::move(cell));
  }
  void text(std::string header, std::string_view value) {
    add(std::move(header), text_cell(value));
  }
  void flag(std::string header, bool value) { add(std::move(header), value ? "true" : "false"); }
  void figure(std::string header, std::optional<double> value) {
    add(std::move(header), value && std::isfinite(*value) ? fmt::format("{}", *value) : "");
  }
};

void add_timing(CsvRow& row, const std::string& phase, const std::optional<Timing>& timing) {
  row.figure(phase + "_s", timing ? std::optional(timing->median_s) : std::nullopt);
  row.figure(phase + "_low_s", timing ? std::optional(timing->low_s) : std::nullopt);
  row.figure(phase + "_high_s", timing ? std::optional(timing->high_s) : std::nullopt);
}

void add_times(CsvRow& row, const Case& measured) {
  const bool is_ok = measured.status == Status::ok;
  const auto if_ok = [&](double value) { return is_ok ? std::optional(value) : std::nullopt; };
  add_timing(row, "to_device", is_ok ? measured.to_device : std::nullopt);
  add_timing(row, "kernel", is_ok ? measured.kernel : std::nullopt);
  add_timing(row, "kernel_device", is_ok ? measured.kernel_device : std::nullopt);
  add_timing(row, "readback", is_ok ? measured.readback : std::nullopt);
  add_timing(row, "total", is_ok ? measured.total : std::nullopt);
  row.figure("context_s", if_ok(measured.context_s));
  row.figure("build_s", if_ok(measured.build_s));
  row.figure("first_run_s", if_ok(measured.first_run_s));
}

void add_work(CsvRow& row, const Device& device, const Case& measured) {
  row.figure("flops", measured.flops);
  row.figure("bytes", measured.bytes);
  row.add("to_device_bytes", std::to_string(measured.to_device_bytes));
  row.add("readback_bytes", std::to_string(measured.readback_bytes));
  row.flag("zero_copy", measured.zero_copy);
  const bool rankable = is_rankable(device, measured);
  const auto rate = [&](const std::optional<double>& work) {
    return rankable && work ? std::optional(*work / measured.kernel->median_s) : std::nullopt;
  };
  row.figure("kernel_flops_per_s", rate(measured.flops));
  row.figure("kernel_bytes_per_s", rate(measured.bytes));
  const auto place = rankable ? place_on_roofline(device, measured) : std::nullopt;
  row.figure("share_of_roof", place ? std::optional(place->share_of_roof) : std::nullopt);
  row.add("kernel_bound", place ? name_of(place->kernel_bound) : "");
  row.add("round_trip_bound", place ? name_of(place->round_trip_bound) : "");
}

void add_speedups(CsvRow& row, const ResultIndex& index, const Case& measured) {
  const Device* baseline = index.baseline_device(measured.key.workload);
  row.text("baseline", baseline != nullptr ? baseline->id : "");
  const auto speedup = [&](Scenario scenario) {
    const auto comparison = compare_with_baseline(index, measured, scenario);
    return comparison ? std::optional(comparison->speedup) : std::nullopt;
  };
  row.figure("speedup_resident", speedup(Scenario::resident));
  row.figure("speedup_round_trip", speedup(Scenario::round_trip));
  row.figure("speedup_cold", speedup(Scenario::cold));
}

/// The answer of `compare` stands in the row of its B.
void add_edit(CsvRow& row, const Result& result, const CaseKey& key) {
  const auto found = std::ranges::find_if(result.comparisons, [&](const EditComparison& edit) {
    return edit.b == key.variant && edit.device == key.device && edit.size == key.size;
  });
  const bool is_edit = found != result.comparisons.end();
  const EditComparison edit = is_edit ? *found : EditComparison{};
  row.text("compared_with", edit.a);
  row.add("edit_verdict", is_edit ? name_of(edit.verdict) : "");
  row.figure("edit_speedup", edit.speedup);
  row.figure("edit_speedup_low", edit.low);
  row.figure("edit_speedup_high", edit.high);
}

CsvRow row_of(const std::string& machine, const ResultIndex& index, const Device& device,
              const Case& measured) {
  CsvRow row;
  row.text("machine", machine);
  row.text("workload", measured.key.workload);
  row.text("variant", measured.key.variant);
  row.text("device", device.id);
  row.text("device_name", device.name);
  row.add("device_type", name_of(device.type));
  row.add("size", std::to_string(measured.key.size));
  row.add("precision", name_of(measured.key.precision));
  row.add("transfer", name_of(measured.key.transfer));
  row.add("status", name_of(measured.status));
  row.add("check", name_of(measured.check));
  row.flag("implausible", is_timed(measured) && !is_rankable(device, measured));
  row.flag("run_complete", index.result().complete);
  add_times(row, measured);
  add_work(row, device, measured);
  add_speedups(row, index, measured);
  row.text("tuning", format_tuning(measured.tuning));
  row.text("reason", measured.reason);
  row.figure("cores_used", measured.cores_used);
  row.figure("contention", measured.contention);
  add_edit(row, index.result(), measured.key);
  row.text("guesses", join(measured.guesses, "; "));
  row.figure("passes", measured.passes);
  row.flag("reached_most_passes", measured.reached_most_passes);
  add_timing(row, "mapped_total", is_timed(measured) ? measured.mapped_total : std::nullopt);
  return row;
}

std::string header_line() {
  const Result nothing;
  const Case blank{.status = Status::skipped};
  return join(row_of("", ResultIndex(nothing), {}, blank).headers, ",") + "\n";
}

CsvRow roof_row(const LabelledResult& run, const Device& device, const RoofKind& kind) {
  const ProbeOutcome* outcome = outcome_of(device.roofs, kind);
  CsvRow row;
  row.text("machine", run.label);
  row.text("device", device.id);
  row.text("device_name", device.name);
  row.add("device_type", name_of(device.type));
  row.add("roof", kind.key);
  row.figure("value", device.roofs.*kind.field);
  row.add("status", name_of(outcome != nullptr ? outcome->status : Status::ok));
  row.text("vendor_code", outcome != nullptr ? outcome->vendor_code : "");
  row.flag("run_complete", run.result.complete);
  return row;
}

std::string roofs_csv(const std::vector<LabelledResult>& runs) {
  std::string text = join(roof_row({}, {}, roof_kinds().front()).headers, ",") + "\n";
  for (const auto& run : runs) {
    for (const Device& device : run.result.devices) {
      for (const RoofKind& kind : roof_kinds()) {
        if (is_listed(device.roofs, kind))
          text += join(roof_row(run, device, kind).cells, ",") + "\n";
      }
    }
  }
  return text;
}

}  // namespace

std::string render_csv(const std::vector<LabelledResult>& runs) {
  const auto is_of_roofs = [](const auto& run) { return run.result.kind == ResultKind::roofs; };
  if (!runs.empty() && std::ranges::all_of(runs, is_of_roofs)) return roofs_csv(runs);
  std::string text = header_line();
  for (const auto& run : runs) {
    const ResultIndex index(run.result);
    for (const auto& measured : run.result.cases) {
      const auto row = row_of(run.label, index, index.device(measured.key.device), measured);
      text += join(row.cells, ",") + "\n";
    }
  }
  return text;
}

}  // namespace clcompare
