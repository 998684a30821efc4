// The roofs of all devices, side by side.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/roof_kinds.hpp"
#include "report/run.hpp"

namespace clcompare::report {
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

/// Those of one type stand together.
std::vector<std::pair<const Run*, const Device*>> devices_with_roofs(const Runs& runs) {
  std::vector<std::pair<const Run*, const Device*>> found;
  for (const DeviceType type :
       {DeviceType::gpu, DeviceType::accelerator, DeviceType::cpu, DeviceType::native}) {
    for (const Run* run : runs) {
      for (const Device& device : run->result.devices) {
        const auto has = [&](const RoofKind& kind) { return is_listed(device.roofs, kind); };
        if (device.type == type && std::ranges::any_of(roof_kinds(), has))
          found.emplace_back(run, &device);
      }
    }
  }
  return found;
}

void add_remarks(const Run& run, const Device& device, Card& card) {
  const auto say = [&](const std::string& text, Depth depth) {
    card.blocks.push_back({Paragraph{text, Tone::faint, device_cell(run, device.id)}, depth,
                           subject_of(run, "", device.id)});
  };
  for (const std::string& note : device.roofs.notes) say(note, Depth::brief);
  std::vector<std::string> caches;
  for (const WorkingSetPoint& level : cache_roofs(device.roofs))
    caches.push_back(format_bandwidth(level.bytes_per_s) + " up to " +
                     format_bytes(level.size_bytes));
  if (!caches.empty()) say("caches give " + join(caches), Depth::detail);
}

}  // namespace

Section roofs_section(const Runs& runs) {
  const auto devices = devices_with_roofs(runs);
  Table table{{{"roof", Column::Kind::text}}};
  for (const auto& [run, device] : devices)
    table.columns.push_back({device_cell(*run, device->id).text, Column::Kind::figure,
                             subject_of(*run, "", device->id)});
  table.columns.push_back({"what it measures", Column::Kind::text});
  std::vector<std::string> uses;
  for (const RoofKind& kind : roof_kinds()) {
    Row row{{{kind.label, Tone::strong}}};
    bool is_shown = false;
    for (const auto& [run, device] : devices) {
      // Beside inspections, the other roofs only weigh the counts.
      is_shown |=
          is_listed(device->roofs, kind) && (kind.is_usual || run->result.inspections.empty());
      row.cells.push_back({cell_of(device->roofs, kind)});
      const std::string code = vendor_code_of(device->roofs, kind);
      const std::string use = fmt::format("{} by {}", kind.label, code);
      if (is_shown && !code.empty() && std::ranges::count(uses, use) == 0) uses.push_back(use);
    }
    row.cells.push_back({kind.meaning, Tone::faint});
    if (is_shown) table.rows.push_back(row);
  }
  if (!uses.empty())
    table.notes = {fmt::format(
        "* Vendor code, which a kernel in portable OpenCL C cannot match: {}.", join(uses, "; "))};
  Card card;
  if (!table.rows.empty()) card.blocks.push_back({table});
  for (const Run* run : runs) {
    for (const Device& device : run->result.devices) add_remarks(*run, device, card);
  }
  return {
      "roofs",
      "Roofs",
      "A roof is the most that a device was measured to do, or for a time the least. A "
      "multiply-add "
      "counts as two operations. \"-\" is a roof that the device lacks, or that was not measured.",
      {card}};
}

}  // namespace clcompare::report
