#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "report/answer.hpp"
#include "report/roof_table.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

using FindingsByCase = std::multimap<CaseKey, const Finding*>;

StudiedRun study(const LabelledResult& run) {
  StudiedRun studied{run.label, ResultIndex(run.result)};
  if (run.result.comparisons.empty() && !run.result.trace)
    studied.benchmarks = all_benchmarks(studied.index);
  for (const Benchmark& benchmark : studied.benchmarks) {
    studied.verdicts.push_back(verdict_on(studied.index, benchmark));
  }
  return studied;
}

bool has_full_findings(const TerminalPage& page, const StudiedRun& run) {
  return page.style().findings || was_explained(run.index.result());
}

/// The weakest check behind any of a benchmark's times.
std::optional<Check> weakest_check(const Benchmark& benchmark) {
  std::optional<Check> weakest;
  for (const Series& series : benchmark.series) {
    for (const Case* measured : series.cases) {
      if (is_timed(*measured))
        weakest = std::max(weakest.value_or(measured->check), measured->check);
    }
  }
  return weakest;
}

void print_title(TerminalPage& page, const Benchmark& benchmark) {
  std::string title =
      fmt::format("{}  ({})", benchmark.workload,
                  describe_setting(benchmark.variant, benchmark.precision, benchmark.transfer));
  const auto check = weakest_check(benchmark);
  if (check) title += "  " + name_of(*check);
  page.paragraph({}, {title, check > Check::verified ? Ink::warning : Ink::bold});
}

/// Whether a finding has a remedy that the verdict's sentences leave out.
bool has_remedy(const OpenEnum<FindingCode>& code) {
  return !code.is_known() || has_trait(code, FindingTrait::has_remedy);
}

void print_remedies(TerminalPage& page, const Cell& margin, const FindingsByCase& findings,
                    const Case& measured) {
  const auto [first, last] = findings.equal_range(measured.key);
  for (auto entry = first; entry != last; ++entry) {
    const Finding& finding = *entry->second;
    page.paragraph(
        margin, {fmt::format("{}: {} {}", name_of(finding.code), finding.message, finding.advice),
                 Ink::warning});
  }
}

void print_sentences(TerminalPage& page, const ResultIndex& index, const Benchmark& benchmark,
                     const Verdict& verdict, const FindingsByCase& findings) {
  for (const Series& series : benchmark.series) {
    const auto judged =
        std::ranges::find(verdict.devices, series.device->id, &DeviceVerdict::device);
    if (judged == verdict.devices.end() || judged->sentences.empty()) continue;
    const std::string lead = "  " + judged->device + ": ";
    const Cell margin{padded("", width_of(lead))};
    for (const std::string& sentence : judged->sentences) {
      page.paragraph(&sentence == &judged->sentences.front() ? Cell{lead, Ink::bold} : margin,
                     {sentence});
    }
    if (const Case* leading = leading_case(index, series))
      print_remedies(page, margin, findings, *leading);
  }
}

/// None where the answer, or the findings in full, give the remedy.
FindingsByCase findings_beside_times(const TerminalPage& page, const StudiedRun& run) {
  FindingsByCase findings;
  if (run.benchmarks.size() == 1 || has_full_findings(page, run)) return findings;
  for (const Finding& finding : run.index.result().findings) {
    if (has_remedy(finding.code)) findings.emplace(finding.key, &finding);
  }
  return findings;
}

void print_benchmarks(TerminalPage& page, const StudiedRun& run) {
  const FindingsByCase findings = findings_beside_times(page, run);
  Shown shown;
  for (std::size_t i = 0; i < run.benchmarks.size(); ++i) {
    const Benchmark& benchmark = run.benchmarks[i];
    page.gap();
    print_title(page, benchmark);
    print_phases(page, run.index, benchmark, run.verdicts[i]);
    print_sentences(page, run.index, benchmark, run.verdicts[i], findings);
    for (const Series& series : benchmark.series) print_notes(page, run.index, series, shown);
  }
}

/// What the overview cannot hold: why a device failed or could not run a workload, and remedies.
void print_exceptions(TerminalPage& page, const StudiedRun& run) {
  const FindingsByCase findings = findings_beside_times(page, run);
  Shown shown;
  for (const Benchmark& benchmark : run.benchmarks) {
    bool has_title = false;
    for (const Series& series : benchmark.series) {
      const Case* leading = leading_case(run.index, series);
      const bool lacks_times =
          leading == nullptr || std::ranges::any_of(series.cases, is_failure, &Case::status);
      if (!lacks_times && !findings.contains(leading->key)) continue;
      if (!std::exchange(has_title, true)) {
        page.gap();
        print_title(page, benchmark);
      }
      if (lacks_times) print_statuses(page, series, shown);
      if (leading != nullptr)
        print_remedies(page, {"  " + series.device->id + ": ", Ink::bold}, findings, *leading);
    }
  }
}

/// Whether a run is of the whole suite, and no one has asked for its tables.
bool needs_only_overview(const TerminalPage& page, const StudiedRun& run) {
  const Result& result = run.index.result();
  const auto is_named = [&](const Benchmark& benchmark) {
    return std::ranges::count(result.tool.command_line, benchmark.workload, lower_case) > 0 ||
           job_file_of(result, benchmark.workload) != nullptr;
  };
  return run.benchmarks.size() > 1 && !page.style().detail &&
         std::ranges::none_of(run.benchmarks, is_named);
}

void print_answer(TerminalPage& page, const Answer& answer) {
  page.gap();
  page.paragraph({}, {answer.headline, Ink::bold});
  for (const std::string& paragraph : answer.paragraphs) page.paragraph({}, {paragraph});
}

void print_times(TerminalPage& page, const StudiedRun& run) {
  if (std::ranges::any_of(run.index.result().cases, is_timed)) print_legend(page);
  if (!needs_only_overview(page, run)) return print_benchmarks(page, run);
  print_overview(page, run);
  page.paragraph(
      {}, {"--detail shows every size, and how near each kernel comes to its roof.", Ink::faint});
  print_exceptions(page, run);
}

/// A run ends with its answer, which then stays on the screen. The top is for those who page.
void print_measurements(TerminalPage& page, const StudiedRun& run, const Answer& answer) {
  if (needs_only_overview(page, run)) {
    page.paragraph({}, {answer.headline, Ink::bold});
    page.paragraph({}, {"The reasons, and what to do next, are at the end."});
  }
  page.gap();
  print_machine(page, run.index.result());
  print_times(page, run);
  if (run.verdicts.size() > 1) print_verdicts(page, run);
  print_answer(page, answer);
  print_warnings(page, run);
}

void print_explanation(TerminalPage& page, const StudiedRun& run, const Answer& answer) {
  print_answer(page, answer);
  if (run.verdicts.size() > 1) print_verdicts(page, run);
  print_warnings(page, run);
  print_findings(page, run.index);
  print_times(page, run);
  page.gap();
  print_machine(page, run.index.result());
}

void print_run(TerminalPage& page, const StudiedRun& run, const Answer& answer) {
  const Result& result = run.index.result();
  if (result.trace) return print_trace(page, run.index);
  if (!result.comparisons.empty()) {
    print_comparisons(page, run.index);
  } else if (result.kind == ResultKind::inspect) {
    page.paragraph({}, {answer.headline, Ink::bold});
    print_inspections(page, run.index);
  } else if (result.cases.empty()) {
    print_answer(page, answer);
    page.gap();
    result.predictions.empty() ? print_machine(page, result) : print_predictions(page, result);
  } else {
    if (!result.predictions.empty()) print_predictions(page, result);
    return has_full_findings(page, run) ? print_explanation(page, run, answer)
                                        : print_measurements(page, run, answer);
  }
  print_warnings(page, run);
}

}  // namespace

std::string describe_setting(const std::string& variant, Precision precision, Transfer transfer) {
  std::string text = name_of(precision);
  if (variant != "default") text = variant + ", " + text;
  if (transfer != Transfer::none) text += ", " + name_of(transfer);
  return text;
}

std::string render_terminal(const std::vector<LabelledResult>& runs, const TerminalStyle& style) {
  TerminalPage page(style);
  std::vector<StudiedRun> studied;
  studied.reserve(runs.size());
  for (const LabelledResult& run : runs) studied.push_back(study(run));

  Answer answer;
  for (const StudiedRun& run : studied) {
    page.gap();
    if (runs.size() > 1) page.paragraph({"== ", Ink::bold}, {run.label, Ink::bold});
    answer = answer_of(run.index);
    print_run(page, run, answer);
  }
  const auto is_trace = [](const LabelledResult& run) { return run.result.trace.has_value(); };
  if (!std::ranges::all_of(runs, is_trace) && needs_roof_table(runs)) print_roof_table(page, runs);
  page.gap();
  if (runs.size() > 1) {
    print_side_by_side(page, studied);
  } else if (!answer.next_command.empty()) {
    page.paragraph({}, {answer.next_step});
    page.line({{"  " + answer.next_command, Ink::bold}});
  }
  return page.text();
}

}  // namespace clcompare
