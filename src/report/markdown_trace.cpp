#include "report/markdown_trace.hpp"

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "report/trace_text.hpp"

namespace clcompare {

void write_trace(MarkdownWriter& out, const ResultIndex& index) {
  const TraceText text = describe_trace(index, true);
  out.paragraph(text.answer);
  std::vector<MarkdownWriter::Cells> rows;
  rows.reserve(text.split.size());
  for (const SplitRow& row : text.split)
    rows.push_back({activities.at(row.activity).label, format_seconds(row.seconds), row.note});
  out.table({"where", "time", "note"}, rows);
  for (std::size_t i = 0; i < text.findings.size(); ++i) {
    const RankedFinding& finding = text.findings[i];
    out.heading(3, fmt::format("{}. {}", i + 1, finding.message));
    out.paragraph(finding.stake + ". " + finding.evidence);
    out.code(finding.quotes);
    out.paragraph(finding.advice);
  }
  if (!text.without_findings.empty()) out.paragraph(text.without_findings);
  for (const TextTable& table : text.tables)
    out.table(table.front(), {table.begin() + 1, table.end()});
  out.bullets(text.notes);
  out.paragraph(text.next_step);
  out.code({text.next_command});
}

}  // namespace clcompare
