#include "clcompare/core/units.hpp"
#include "report/trace_text.hpp"

namespace clcompare {
namespace {

constexpr std::size_t short_table_rows = 6;

TextTable kernel_table(const Trace& trace) {
  TextTable table{{"kernel", "launches", "total", "typical", "range", "work-group"}};
  for (const TracedKernel& kernel : trace.kernels) {
    const bool is_timed = kernel.timed_launches > 0;
    table.push_back({kernel.name + (trace.devices.size() > 1 ? " on " + kernel.device : ""),
                     std::to_string(kernel.launches),
                     is_timed ? format_seconds(kernel.total_s) : "-",
                     is_timed ? format_seconds(kernel.typical_s) : "-", format_range(kernel.global),
                     kernel.local.empty() ? "driver chose" : format_range(kernel.local)});
  }
  return table;
}

TextTable call_table(const Trace& trace) {
  TextTable table{{"call", "count", "time, with waiting"}};
  for (const TracedCall& call : trace.calls) {
    table.push_back(
        {call.name + (call.errors > 0 ? " (" + std::to_string(call.errors) + " failed)" : ""),
         std::to_string(call.count), format_seconds(call.total_s)});
  }
  return table;
}

}  // namespace

std::vector<TextTable> trace_tables(const Trace& trace, bool is_whole) {
  std::vector<TextTable> tables{kernel_table(trace), call_table(trace)};
  std::erase_if(tables, [](const TextTable& table) { return table.size() == 1; });
  for (TextTable& table : tables) {
    if (is_whole || table.size() <= short_table_rows + 2) continue;
    const std::size_t left_out = table.size() - 1 - short_table_rows;
    table.resize(1 + short_table_rows);
    table.push_back({std::to_string(left_out) + " more, with --detail"});
  }
  return tables;
}

}  // namespace clcompare
