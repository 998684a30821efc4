#include <cmath>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"
#include "report/trace_text.hpp"

namespace clcompare {
namespace {

void print_split(TerminalPage& page, const std::vector<SplitRow>& split) {
  constexpr int longest_bar = 12;
  std::vector<Row> rows;
  for (const SplitRow& row : split) {
    std::string bar;
    for (int i = 0; i < std::lround(longest_bar * row.share / split.front().share); ++i) bar += "█";
    rows.push_back({{activities.at(row.activity).label},
                    {bar, Ink::kernel},
                    {format_seconds(row.seconds)},
                    {row.note, Ink::faint}});
  }
  page.gap();
  if (!rows.empty()) page.table(rows, {Align::left, Align::left, Align::right, Align::left}, 2);
}

void print_ranked(TerminalPage& page, std::size_t rank, const RankedFinding& finding) {
  const std::string lead = fmt::format("{}. ", rank);
  const Cell margin{padded("", width_of(lead))};
  page.gap();
  page.paragraph({lead}, {finding.message, rank == 1 ? Ink::warning : Ink::bold});
  page.paragraph(margin, {finding.stake});
  for (const std::string& quote : finding.quotes) page.line({margin, {"  " + quote, Ink::bold}});
  if (!finding.evidence.empty()) page.paragraph(margin, {finding.evidence, Ink::faint});
  if (!finding.advice.empty()) page.paragraph(margin, {finding.advice});
}

void print_text_table(TerminalPage& page, const TextTable& table) {
  std::vector<Row> rows;
  for (const auto& texts : table) {
    Row& row = rows.emplace_back();
    for (const std::string& text : texts)
      row.push_back({text, rows.size() == 1 || texts.size() == 1 ? Ink::faint : Ink::plain});
  }
  std::vector<Align> alignments(table.front().size(), Align::right);
  alignments.front() = Align::left;
  page.gap();
  page.table(rows, alignments, 2);
}

}  // namespace

void print_trace(TerminalPage& page, const ResultIndex& index) {
  const TraceText text = describe_trace(index, page.style().detail);
  page.paragraph({}, {text.answer, Ink::bold});
  print_split(page, text.split);
  const Result& result = index.result();
  for (std::size_t i = 0; i < text.findings.size(); ++i) {
    print_ranked(page, i + 1, text.findings[i]);
    if (result.findings[i].code == FindingCode::failed_call)
      page.quote(std::string(trim(result.trace->build_log)), 5);
  }
  page.gap();
  if (!text.without_findings.empty()) page.paragraph({}, {text.without_findings, Ink::good});
  for (const TextTable& table : text.tables) print_text_table(page, table);
  page.gap();
  for (const std::string& note : text.notes) {
    const auto line_end = note.find('\n');  // A compiler's log may follow.
    page.paragraph({}, {note.substr(0, line_end)});
    if (line_end != std::string::npos) page.quote(note.substr(line_end + 1), 2);
  }
}

}  // namespace clcompare
