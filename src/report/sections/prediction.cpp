// The times that `predict` worked out, and the sums behind them.

#include <algorithm>

#include "clcompare/core/text.hpp"
#include "clcompare/core/units.hpp"
#include "report/run.hpp"

namespace clcompare::report {

Section prediction_section(const Runs& runs) {
  Section section{"predictions", "Predictions"};
  for (const Run* run : runs) {
    const auto& predictions = run->result.predictions;
    if (predictions.empty()) continue;
    const Prediction& first = predictions.front();
    Card card{labelled(*run, "The least time for " +
                                 (first.workload.empty() ? "the given work" : first.workload) +
                                 (first.size > 1 ? " at n = " + format_size(*first.size) : ""))};
    Table table{
        {{"device", Column::Kind::text}, {"to device"}, {"kernel"}, {"readback"}, {"total"}},
        {},
        {"These are best cases, worked out from each device's roofs, and not measured."}};
    for (const Prediction& one : predictions) {
      Row& row = table.rows.emplace_back(Row{{device_cell(*run, one.device)}});
      for (const double seconds : {one.to_device_s, one.kernel_s, one.readback_s, one.total_s})
        row.cells.push_back({seconds > 0 ? format_seconds(seconds) : "-"});
    }
    card.blocks.push_back({table});
    section.cards.push_back(card);
    for (const Prediction& one : predictions) {
      const auto device = std::ranges::find(run->result.devices, one.device, &Device::id);
      const bool has_name = device != run->result.devices.end() && !device->name.empty();
      Card& sums = section.cards.emplace_back(Card{
          labelled(*run, "The sums for " + one.device + (has_name ? ", " + device->name : ""))});
      for (const std::string& sum : one.arithmetic) {
        const std::size_t gap = std::min(sum.find("  "), sum.size());  // after the phase's name
        sums.blocks.push_back(
            {Paragraph{std::string(trim(sum.substr(gap))), Tone::plain, {sum.substr(0, gap)}}});
      }
    }
  }
  return section;
}

}  // namespace clcompare::report
