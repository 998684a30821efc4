#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answer.hpp"
#include "report/inspection_text.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

void print_subject(TerminalPage& page, const ResultIndex& index, const CaseKey& key) {
  std::string heading = fmt::format(
      "{} ({}){} on {}", key.workload, describe_setting(key.variant, key.precision, key.transfer),
      index.at_size(key), index.find(key) != nullptr ? key.device : index.device(key.device).name);
  if (const Case* measured = index.find(key)) {
    if (const auto round_trip = compare_with_baseline(index, *measured, Scenario::round_trip)) {
      const std::string ratio = describe_ratio(*round_trip);
      const bool is_decided = round_trip->standing != Comparison::Standing::level;
      const char* link = ratio == "level" ? "with" : "to compare with";
      heading += fmt::format(": {} {} {}", ratio, is_decided ? "than" : link,
                             index.baseline_case(*measured)->key.device);
    }
  }
  page.gap();
  page.paragraph({}, {heading, Ink::bold});
}

void print_finding(TerminalPage& page, const ResultIndex& index, int rank, const Finding& finding) {
  const std::string gain = describe_stake(index, finding);
  page.paragraph(
      {fmt::format("  {}. ", rank)},
      {std::string(trim(fmt::format("{} ({}{}{})", title_of(finding.code), name_of(finding.code),
                                    gain.empty() ? "" : ", ", gain))),
       rank == 1 ? Ink::warning : Ink::bold});
  page.paragraph({"     "}, {finding.message});
  for (const std::string& quote : quoted_lines(index, finding))
    page.line({{"       "}, {quote, Ink::bold}});
  if (!finding.evidence.empty())
    page.paragraph({"     Evidence  ", Ink::faint}, {finding.evidence});
  if (!finding.advice.empty()) page.paragraph({"     Change    ", Ink::faint}, {finding.advice});
}

void print_experiments(TerminalPage& page, const ResultIndex& index, const CaseKey& subject) {
  std::vector<Row> rows{{{"experiment", Ink::faint},
                         {"device", Ink::faint},
                         {"kernel", Ink::faint},
                         {"total", Ink::faint}}};
  for (const Experiment* experiment : index.experiments_on(subject)) {
    const Case& outcome = experiment->outcome;
    Row& row = rows.emplace_back(Row{{experiment->change}, {outcome.key.device}});
    if (is_timed(outcome)) {
      row.push_back({format_seconds(outcome.kernel->median_s)});
      row.push_back({format_seconds(outcome.total->median_s)});
    } else {
      row.push_back({name_of(outcome.status), Ink::faint});
    }
  }
  if (rows.size() > 1) page.table(rows, {Align::left, Align::left, Align::right, Align::right}, 2);
}

}  // namespace

void print_findings(TerminalPage& page, const ResultIndex& index) {
  const std::vector<Finding>& findings = index.result().findings;
  if (findings.empty())
    page.line({{"No findings: no OpenCL device has a valid case that a known cause holds back."}});
  int rank = 0;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const CaseKey& key = findings[i].key;
    if (i == 0 || key != findings[i - 1].key) {
      print_subject(page, index, key);
      rank = 0;
    }
    print_finding(page, index, ++rank, findings[i]);
    const bool is_last = i + 1 == findings.size() || key != findings[i + 1].key;
    if (is_last && page.style().detail) print_experiments(page, index, key);
  }
}

}  // namespace clcompare
