#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

void print_sums(TerminalPage& page, const Result& result, const Prediction& prediction) {
  const auto device = std::ranges::find(result.devices, prediction.device, &Device::id);
  const bool has_name = device != result.devices.end() && !device->name.empty();
  page.gap();
  page.paragraph({}, {prediction.device + (has_name ? "  " + device->name : ""), Ink::bold});
  for (const std::string& sum : prediction.arithmetic) {
    const std::size_t name_width = std::min(sum.size(), std::string_view("to device  ").size());
    page.paragraph({"  " + sum.substr(0, name_width)}, {sum.substr(name_width)});
  }
}

}  // namespace

void print_predictions(TerminalPage& page, const Result& result) {
  const Prediction& first = result.predictions.front();
  std::string title = "The sums";
  if (!first.workload.empty()) title += " for " + first.workload;
  if (first.size > 1) title += " at n = " + format_size(*first.size);
  page.gap();
  page.paragraph({}, {title, Ink::bold});
  for (const Prediction& prediction : result.predictions) print_sums(page, result, prediction);
  page.gap();
  for (const std::string& warning : result.warnings)
    page.paragraph({"! ", Ink::warning}, {warning, Ink::warning});
}

}  // namespace clcompare
