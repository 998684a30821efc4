// A traced program's kernels and calls, and what is known of each kernel run alone.

#include <fmt/core.h>

#include "clcompare/analysis/captured.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/run.hpp"

namespace clcompare::report {
namespace {

std::string time_on(const Device& device, const Case& measured) {
  if (is_implausible(device, measured)) return "a time that cannot be true on " + device.id;
  const std::string time = format_seconds(measured.kernel->median_s) + " on " + device.id;
  if (measured.contention >= harmful_contention) return time + " (while other programs were busy)";
  const auto placement = place_on_roofline(device, measured);
  return time +
         (placement && is_near_roof(*placement) ? " (near the most that this device can do)" : "");
}

void add_notes_on_kernel(const Result& result, const TracedKernel& kernel,
                         std::vector<std::string>& notes) {
  if (!kernel.capture_problem.empty())
    notes.push_back(
        fmt::format("`{}` could not be captured: {}.", kernel.name, kernel.capture_problem));
  std::vector<std::string> times;
  std::vector<std::string> failures;
  for (const Device& device : result.devices) {
    const Case* measured = captured_case(result, kernel, device.id);
    if (measured == nullptr || device.type == DeviceType::native) continue;
    if (is_timed(*measured)) {
      times.push_back(time_on(device, *measured));
    } else {
      failures.push_back(fmt::format("`{}` has no time on {} ({}): {}", kernel.name, device.id,
                                     name_of(measured->status), measured->reason));
    }
  }
  if (!times.empty())
    notes.push_back(
        fmt::format("Run alone, `{}` gives the same output as in the program, and takes {}.",
                    kernel.name, join(times, ", and ")));
  notes.insert(notes.end(), failures.begin(), failures.end());
  for (const Inspection& inspection : result.inspections) {
    const auto doubt = describe_doubt(inspection);
    if (doubt && inspection.key.workload == kernel.name && inspection.key.device == kernel.device)
      notes.push_back(*doubt);
  }
}

std::vector<std::string> trace_notes(const Result& result, const Trace& trace) {
  std::vector<std::string> notes;
  std::int64_t launches = 0;
  std::int64_t timed = 0;
  for (const TracedKernel& kernel : trace.kernels) {
    add_notes_on_kernel(result, kernel, notes);
    launches += kernel.launches;
    timed += kernel.timed_launches;
  }
  if (const Pattern& memory = trace.patterns.most_memory; memory.bytes > 0)
    notes.push_back(fmt::format("{} held at most {} of device memory at once, in {}.",
                                trace.processes > 1 ? "One process" : "The program",
                                format_bytes(memory.bytes), counted(memory.count, "allocation")));
  if (trace.processes > 1)
    notes.push_back(fmt::format("{} processes called OpenCL.", trace.processes));
  if (timed == 0 && launches > 0) {
    notes.emplace_back(
        "No launch was seen to finish, or the driver's events give no true times. The kernels' "
        "time counts as waiting, or as the copies that waited for them.");
  } else if (timed < launches) {
    notes.push_back(fmt::format(
        "{} of {} launches were timed. The others are estimated from those, and from when the "
        "commands around them ran.",
        timed, launches));
  }
  if (trace.split.tracing_s >= 0.01 * trace.wall_s)
    notes.push_back(fmt::format("Tracing took another {}, which is left out above.",
                                format_seconds(trace.split.tracing_s)));
  return notes;
}

Table kernel_table(const Trace& trace) {
  Table table{{{"kernel", Column::Kind::text},
               {"launches"},
               {"total"},
               {"typical"},
               {"range"},
               {"work-group"}}};
  for (const TracedKernel& kernel : trace.kernels) {
    const auto time = [&](double seconds) {
      return Cell{kernel.timed_launches > 0 ? format_seconds(seconds) : "-"};
    };
    table.rows.push_back({{{kernel.name + (trace.devices.size() > 1 ? " on " + kernel.device : "")},
                           {std::to_string(kernel.launches)},
                           time(kernel.total_s),
                           time(kernel.typical_s),
                           {format_range(kernel.global)},
                           {kernel.local.empty() ? "driver chose" : format_range(kernel.local)}}});
  }
  return table;
}

Table call_table(const Trace& trace) {
  Table table{{{"call", Column::Kind::text}, {"count"}, {"time, with waiting"}}};
  for (const TracedCall& call : trace.calls) {
    table.rows.push_back(
        {{{call.name + (call.errors > 0 ? fmt::format(" ({} failed)", call.errors) : "")},
          {std::to_string(call.count)},
          {format_seconds(call.total_s)}}});
  }
  return table;
}

/// The costliest rows, and the rest as detail.
Card shortened(const std::string& title, Table table) {
  constexpr std::size_t most_rows = 6;
  if (table.rows.empty()) return {};
  if (table.rows.size() <= most_rows + 1) return {.title = title, .blocks = {{table}}};
  const Table rest{table.columns, {table.rows.begin() + most_rows, table.rows.end()}};
  table.rows.resize(most_rows);
  table.notes = {fmt::format("There are {} more, which --detail shows.", rest.rows.size())};
  return {.title = title, .blocks = {{table}, {rest, Depth::detail}}};
}

}  // namespace

Section trace_notes_section(const Runs& runs) {
  Section section{"calls", "Kernels and calls"};
  for (const Run* run : runs) {
    const auto& trace = run->result.trace;
    if (!trace) continue;
    section.cards.push_back(shortened(run->label, kernel_table(*trace)));
    section.cards.push_back(shortened(run->label, call_table(*trace)));
    Card& card = section.cards.emplace_back(Card{run->label});
    for (const std::string& note : trace_notes(run->result, *trace)) {
      const std::size_t end =
          std::min(note.find('\n'), note.size());  // A compiler's log may follow.
      add_reason(card, {note.substr(0, end)}, note.substr(end));
    }
  }
  return section;
}

}  // namespace clcompare::report
