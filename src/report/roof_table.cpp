#include "report/roof_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

std::string format_roof(RoofUnit unit, double value) {
  if (unit == RoofUnit::bytes_per_s) return format_bandwidth(value);
  if (unit == RoofUnit::flops_per_s) return format_flop_rate(value);
  return unit == RoofUnit::seconds ? format_seconds(value) : format_op_rate(value);
}

/// Empty unless the roof has a figure, and that came from a vendor's own code.
std::string vendor_code_of(const Roofs& roofs, const RoofKind& kind) {
  const ProbeOutcome* outcome = outcome_of(roofs, kind);
  return outcome != nullptr && roofs.*kind.field ? outcome->vendor_code : "";
}

std::string cell_of(const Roofs& roofs, const RoofKind& kind) {
  if (const auto& value = roofs.*kind.field)
    return format_roof(kind.unit, *value) + (vendor_code_of(roofs, kind).empty() ? "" : "*");
  const ProbeOutcome* outcome = outcome_of(roofs, kind);
  return outcome != nullptr && is_failure(outcome->status) ? name_of(outcome->status) : "-";
}

std::vector<RoofTable::Column> find_columns(const std::vector<LabelledResult>& runs) {
  std::vector<RoofTable::Column> columns;
  for (const DeviceType type :
       {DeviceType::gpu, DeviceType::accelerator, DeviceType::cpu, DeviceType::native}) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      for (const Device& device : runs[run].result.devices) {
        const auto has = [&](const RoofKind& kind) { return is_listed(device.roofs, kind); };
        if (device.type == type && std::ranges::any_of(roof_kinds(), has))
          columns.push_back({run, &device});
      }
    }
  }
  return columns;
}

std::string explain_vendor_code(const std::vector<RoofTable::Column>& columns) {
  std::vector<std::string> uses;
  for (const RoofKind& kind : roof_kinds()) {
    for (const auto& column : columns) {
      const std::string code = vendor_code_of(column.device->roofs, kind);
      const std::string use = fmt::format("{} by {}", kind.label, code);
      if (!code.empty() && std::ranges::count(uses, use) == 0) uses.push_back(use);
    }
  }
  if (uses.empty()) return "";
  return fmt::format("* Vendor code, which a kernel in portable OpenCL C cannot match: {}.",
                     join(uses, "; "));
}

bool has_unusual_roof(const Device& device) {
  return std::ranges::any_of(roof_kinds(), [&](const RoofKind& kind) {
    return !kind.is_usual && is_listed(device.roofs, kind);
  });
}

}  // namespace

bool has_roofs_alone(const Result& result) {
  return !result.trace && result.cases.empty() && result.predictions.empty() &&
         result.inspections.empty() &&
         std::ranges::any_of(result.devices,
                             [](const Device& device) { return !device.roofs.probes.empty(); });
}

RoofTable make_roof_table(const std::vector<LabelledResult>& runs) {
  RoofTable table{.columns = find_columns(runs)};
  for (const RoofKind& kind : roof_kinds()) {
    const auto has = [&](const auto& column) { return is_listed(column.device->roofs, kind); };
    if (std::ranges::none_of(table.columns, has)) continue;
    auto& line = table.lines.emplace_back(RoofTable::Line{&kind});
    for (const auto& column : table.columns)
      line.cells.push_back(cell_of(column.device->roofs, kind));
  }
  table.vendor_note = explain_vendor_code(table.columns);
  return table;
}

bool needs_roof_table(const std::vector<LabelledResult>& runs) {
  if (runs.size() > 1) return !find_columns(runs).empty();
  return std::ranges::any_of(runs, [](const LabelledResult& run) {
    if (!run.result.inspections.empty()) return false;  // Its other roofs only weigh the counts.
    return has_roofs_alone(run.result) || std::ranges::any_of(run.result.devices, has_unusual_roof);
  });
}

}  // namespace clcompare
