#include "clcompare/report/reports.hpp"

#include <algorithm>

#include "report/chart_data.hpp"
#include "report/writers/writers.hpp"

namespace clcompare {

std::string source_notice(const Result& result) {
  const auto has_source = [](const Inspection& inspection) { return !inspection.source.empty(); };
  if (std::ranges::any_of(result.fixes, [](const Fix& fix) { return !fix.edit.empty(); }))
    return "This result holds some changed source lines. Mind that before you post it.";
  if (std::ranges::none_of(result.inspections, has_source)) return "";
  return result.kind == ResultKind::inspect
             ? "This result holds the source of the kernels. Mind that before you post it."
             : "This result holds the source lines that its findings name. Mind that before you "
               "post it.";
}

std::string render_terminal(const std::vector<LabelledResult>& runs, const TerminalStyle& style) {
  return write_terminal(report::compose(runs, /*is_private=*/true).document, style);
}

std::string render_first_answer(const Result& result, const TerminalStyle& style) {
  const std::vector<LabelledResult> runs{{"", result}};
  const report::Answer answer = report::compose(runs, /*is_private=*/true).runs.front().answer;
  report::Card card;
  add_text(card, answer.headline, report::Tone::strong);
  if (!result.findings.empty()) add_text(card, answer.paragraphs.front());
  add_text(card, "Now looking inside its costliest kernels. The full report follows.",
           report::Tone::faint);
  return write_terminal(report::Document{.sections = {{"answer", "Answer", "", {card}}}}, style) +
         "\n";
}

std::string render_markdown(const std::vector<LabelledResult>& runs, bool detail) {
  return write_markdown(report::compose(runs, /*is_private=*/false).document, detail);
}

std::string render_html(const std::vector<LabelledResult>& runs) {
  const report::Composition all = report::compose(runs, /*is_private=*/false);
  return write_page(all.document, chart_data(all.runs));
}

}  // namespace clcompare
