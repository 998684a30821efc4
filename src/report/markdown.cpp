#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answer.hpp"
#include "report/comparison_text.hpp"
#include "report/digest.hpp"
#include "report/inspection_text.hpp"
#include "report/markdown_trace.hpp"
#include "report/markdown_writer.hpp"
#include "report/roof_table.hpp"

namespace clcompare {
namespace {

using Cells = MarkdownWriter::Cells;
using Entries = std::vector<const CommonBenchmark::Entry*>;

/// A compiler's log can run to pages, and a table's cell has one line.
std::string first_lines(const std::string& reason) {
  constexpr std::size_t most_lines = 3;
  auto lines = split(trim(reason), '\n');
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.emplace_back("...");
  }
  return join(lines, " ");
}

void write_side_by_side(MarkdownWriter& out, const std::vector<LabelledResult>& runs,
                        const std::vector<CommonBenchmark>& all_common) {
  Cells headers{"workload", "n", "device"};
  const std::size_t first_machine = headers.size();
  for (const auto& run : runs) headers.push_back(run.label);
  std::vector<Cells> rows;
  for (const auto& common : all_common) {
    if (!common.size) continue;
    std::map<std::string, Cells> by_device;
    for (const auto& entry : common.entries) {
      for (const auto& series : entry.benchmark.series) {
        const Case* measured = case_at(series, *common.size);
        if (measured == nullptr || !is_rankable(*series.device, *measured)) continue;
        auto& row = by_device[series.device->id];
        if (row.empty()) {
          row = {common.entries[0].verdict.title, size_cell(*measured), series.device->id};
          row.resize(headers.size(), "-");
        }
        row[first_machine + entry.run] =
            fmt::format("{} ({})", format_seconds(measured->total->median_s),
                        format_seconds(measured->kernel->median_s));
      }
    }
    for (auto& [id, row] : by_device) rows.push_back(std::move(row));
  }
  out.heading(2, "clcompare: " + counted(std::ssize(runs), "run") + " side by side");
  if (rows.empty()) return;
  out.paragraph("The time of a round trip, and in brackets of the kernel alone.");
  out.table(headers, rows);
}

/// Comparisons open with their own answers, and so does a single benchmark.
void write_answer(MarkdownWriter& out, const ResultIndex& index, std::size_t benchmarks) {
  if (!index.result().comparisons.empty() || benchmarks == 1) return;
  const Answer answer = answer_of(index);
  out.paragraph(answer.headline);
  for (const std::string& paragraph : answer.paragraphs) out.paragraph(paragraph);
}

void write_verdicts(MarkdownWriter& out, const Entries& entries) {
  std::vector<std::string> headlines;
  std::vector<Cells> rows;
  for (const auto* entry : entries) {
    const Verdict& verdict = entry->verdict;
    headlines.push_back(verdict.title + ": " + verdict.headline);
    for (const auto& device : verdict.devices) {
      rows.push_back({verdict.title, device.device, device.round_trip, device.resident, device.cold,
                      device.bound});
    }
  }
  out.bullets(headlines);
  out.table({"workload", "device", "wins with the copies", "wins with its data already there",
             "wins in a program that runs it once", "held back by"},
            rows);
}

void write_times(MarkdownWriter& out, const ResultIndex& index, const Entries& entries) {
  std::vector<Cells> rows;
  std::vector<std::string> launches;
  for (const auto* entry : entries) {
    for (const auto& series : entry->benchmark.series) {
      const Case* measured = entry->verdict.size ? case_at(series, *entry->verdict.size) : nullptr;
      if (measured == nullptr || !is_timed(*measured)) measured = leading_case(index, series);
      if (measured == nullptr || !is_rankable(*series.device, *measured)) continue;
      const auto copy_time = [&](const std::optional<Timing>& timing) -> std::string {
        if (!timing || (timing->median_s == 0 && !measured->zero_copy)) return "-";
        return format_seconds(timing->median_s) + (measured->zero_copy ? " (zero-copy)" : "");
      };
      rows.push_back({entry->verdict.title, size_cell(*measured), series.device->id,
                      copy_time(measured->to_device), format_seconds(measured->kernel->median_s),
                      copy_time(measured->readback), format_seconds(measured->total->median_s),
                      standing_of(index, *measured, Scenario::round_trip), name_of(measured->check),
                      measured->cores_used ? fmt::format("{:.1f}", *measured->cores_used) : "-"});
      if (const auto times = describe_launch_times(*measured); !times.empty()) {
        launches.push_back(fmt::format("The kernels of {} on {}: {}.", entry->verdict.title,
                                       series.device->id, times));
      }
    }
  }
  if (!rows.empty()) out.heading(3, "Times");
  out.table({"workload", "n", "device", "to device", "kernel", "readback", "total", "round trip",
             "check", "cores used"},
            rows);
  out.bullets(launches);
}

/// Forums limit a post's length, so a long list keeps only each series' main cause.
void write_findings(MarkdownWriter& out, const ResultIndex& index) {
  const Result& result = index.result();
  constexpr std::size_t most_in_full = 12;
  const bool in_full = result.findings.size() <= most_in_full;
  if (!result.findings.empty()) out.heading(3, in_full ? "Findings" : "Main findings");
  std::set<std::string> told;
  std::vector<std::string> items;
  for (const auto& finding : result.findings) {
    const auto subject =
        series_name(finding.key) + " on " +
        (index.find(finding.key) != nullptr ? finding.key.device
                                            : index.device(finding.key.device).name);
    if (!told.insert(subject).second && !in_full && finding.code.is_known()) continue;
    const std::string gain = describe_stake(index, finding);
    items.push_back(fmt::format("{}{} ({}{}): {}{} {}", subject, index.at_size(finding.key),
                                name_of(finding.code), gain.empty() ? "" : ", " + gain,
                                finding.message, in_full ? " " + finding.evidence : "",
                                finding.advice));
    if (finding.lines.empty()) continue;
    out.bullets(std::exchange(items, {}));
    out.code(quoted_lines(index, finding));
  }
  out.bullets(items);
}

void write_inspections(MarkdownWriter& out, const ResultIndex& index) {
  out.paragraph(inspection_answer(index));
  write_findings(out, index);
  for (const Inspection& inspection : index.result().inspections) {
    const Listing listing = listing_of(index, inspection);
    std::vector<std::string> lines;
    lines.reserve(listing.lines.size());
    for (const ListedLine& line : listing.lines) {
      lines.push_back(fmt::format("{:>4} {:>4} | {}{}",
                                  line.share >= 0.005 ? format_share(line.share) : "", line.number,
                                  line.text, line.note.empty() ? "" : "   <- " + line.note));
    }
    out.heading(3, listing.title);
    out.code(lines);
    out.paragraph(join(listing.notes, " "));
  }
  out.paragraph(inspection_model(index.result()));
}

void write_unranked(MarkdownWriter& out, const ResultIndex& index) {
  std::vector<Cells> rows;
  for (const auto& sizes : find_unranked_sizes(index)) {
    rows.push_back({series_name(sizes.key), sizes.key.device, sizes.sizes, sizes.status,
                    first_lines(sizes.reason)});
  }
  if (!rows.empty()) out.heading(3, "Failed and skipped");
  out.table({"workload", "device", "n", "status", "reason"}, rows);
}

void write_comparisons(MarkdownWriter& out, const ResultIndex& index) {
  for (const EditComparison& comparison : index.result().comparisons) {
    const ComparisonText text = describe_comparison(index, comparison);
    out.paragraph(text.answer);
    out.bullets(text.details);
  }
}

void write_predictions(MarkdownWriter& out, const Result& result) {
  std::vector<Cells> rows;
  for (const auto& guess : result.predictions) {
    rows.push_back({guess.device, guess.workload, guess.size ? format_size(*guess.size) : "-",
                    format_seconds(guess.to_device_s), format_seconds(guess.kernel_s),
                    format_seconds(guess.readback_s), format_seconds(guess.total_s)});
  }
  if (!rows.empty()) out.heading(3, "Predictions (best cases, not measured)");
  out.table({"device", "workload", "n", "to device", "kernel", "readback", "total"}, rows);
}

void write_roof_table(MarkdownWriter& out, const std::vector<LabelledResult>& runs) {
  const RoofTable table = make_roof_table(runs);
  Cells headers{"roof"};
  for (const auto& [run, device] : table.columns)
    headers.push_back(runs.size() > 1 ? runs[run].label + " " + device->id : device->id);
  headers.emplace_back("what it measures");
  std::vector<Cells> rows;
  for (const RoofTable::Line& line : table.lines) {
    Cells& row = rows.emplace_back(Cells{line.kind->label});
    row.insert(row.end(), line.cells.begin(), line.cells.end());
    row.emplace_back(line.kind->meaning);
  }
  out.heading(3, "Roofs");
  out.paragraph(roof_table_guide);
  out.table(headers, rows);
  if (!table.vendor_note.empty()) out.paragraph(table.vendor_note);
}

void write_machine(MarkdownWriter& out, const Result& result) {
  // Where the roofs are all that there is, the full table stands above.
  const bool with_roofs = !has_roofs_alone(result) && !(result.trace && result.cases.empty());
  const auto facts_of = [&](const Roofs& roofs) {
    return with_roofs ? roof_facts(roofs) : Facts();
  };
  Cells headers{"device", "name", "driver"};
  for (const auto& [name, value] : facts_of({})) headers.push_back(name);
  std::vector<Cells> rows;
  std::vector<std::string> items;
  for (const auto& [name, value] : machine_facts(result)) {
    items.push_back(fmt::format("{}: {}", name, value));
  }
  for (const auto& device : result.devices) {
    rows.push_back({device.id, device.name, device.platform + " " + device.driver});
    for (const auto& [name, value] : facts_of(device.roofs)) rows.back().push_back(value);
    for (const auto& note : device.roofs.notes) items.push_back(device.id + ": " + note);
  }
  out.heading(3, with_roofs ? "Devices and their measured roofs" : "Devices");
  out.table(headers, rows);
  out.bullets(items);
}

}  // namespace

std::string render_markdown(const std::vector<LabelledResult>& runs) {
  const auto indexes = index_runs(runs);
  const auto all_common = benchmarks_across_runs(indexes);
  std::vector<Entries> entries(runs.size());
  for (const auto& common : all_common) {
    for (const auto& entry : common.entries) entries[entry.run].push_back(&entry);
  }

  MarkdownWriter out;
  if (runs.size() > 1) write_side_by_side(out, runs, all_common);
  if (runs.size() > 1 && needs_roof_table(runs)) write_roof_table(out, runs);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Result& result = runs[run].result;
    std::vector<std::string> devices;
    for (const auto& device : result.devices) {
      devices.push_back(fmt::format("{} is {}", device.id, device.name));
    }
    out.heading(2, runs.size() > 1 ? runs[run].label : "clcompare");
    if (const auto notice = source_notice(result); !notice.empty()) out.paragraph(notice);
    if (result.trace) {
      write_trace(out, indexes[run]);
      write_machine(out, result);
      continue;
    }
    if (result.kind == ResultKind::inspect) {
      for (const auto& caveat : describe_guesses(result)) out.paragraph("Note: " + caveat);
      write_inspections(out, indexes[run]);
      continue;
    }
    write_answer(out, indexes[run], entries[run].size());
    if (!devices.empty()) out.paragraph(join(devices, "; ") + ".");
    for (const auto& caveat : caveats(indexes[run])) out.paragraph("Note: " + caveat);
    write_comparisons(out, indexes[run]);
    write_verdicts(out, entries[run]);
    write_times(out, indexes[run], entries[run]);
    write_findings(out, indexes[run]);
    write_unranked(out, indexes[run]);
    write_predictions(out, result);
    if (runs.size() == 1 && needs_roof_table(runs)) write_roof_table(out, runs);
    write_machine(out, result);
  }
  return out.text();
}

}  // namespace clcompare
