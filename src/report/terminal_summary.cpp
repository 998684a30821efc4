#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/caveats.hpp"
#include "clcompare/analysis/wording.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {

void print_verdicts(TerminalPage& page, const StudiedRun& run) {
  std::vector<const Verdict*> verdicts;
  verdicts.reserve(run.verdicts.size());
  for (const Verdict& verdict : run.verdicts) verdicts.push_back(&verdict);
  std::stable_partition(verdicts.begin(), verdicts.end(), [](const Verdict* verdict) {
    return verdict->winner != verdict->baseline;
  });
  std::vector<Row> rows;
  rows.reserve(verdicts.size());
  for (const Verdict* verdict : verdicts)
    rows.push_back({{verdict->title, Ink::bold}, {verdict->headline}});
  page.gap();
  page.table(rows, {Align::left, Align::left}, 0);
}

void print_warnings(TerminalPage& page, const StudiedRun& run) {
  page.gap();
  const auto& cases = run.index.result().cases;
  const auto failed = std::ranges::count_if(cases, is_failure, &Case::status);
  if (failed > 0 && run.index.result().comparisons.empty()) {
    page.paragraph(
        {"! ", Ink::bad},
        {counted(failed, "case") + " failed; each reason stands with its workload.", Ink::bad});
  }
  const auto implausible = std::ranges::count_if(cases, [&](const Case& measured) {
    return is_implausible(run.index.device(measured.key.device), measured);
  });
  if (implausible > 0) {
    page.paragraph({"! ", Ink::bad},
                   {fmt::format("implausible-timing: {} ran faster than the hardware allows, and "
                                "earned no speed-up.",
                                counted(implausible, "case")),
                    Ink::bad});
  }
  for (const std::string& caveat : caveats(run.index)) {
    page.paragraph({"! ", Ink::warning}, {caveat, Ink::warning});
  }
}

}  // namespace clcompare
