#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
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
  return !code.is_known() || code == FindingCode::small_work_group ||
         code == FindingCode::low_parallelism || code == FindingCode::fp64_penalty ||
         code == FindingCode::pageable_memory;
}

void print_remedies(TerminalPage& page, const Cell& margin, const FindingsByCase& findings,
                    const Case& measured) {
  const auto [first, last] = findings.equal_range(measured.key);
  for (auto entry = first; entry != last; ++entry) {
    const Finding& finding = *entry->second;
    if (!has_remedy(finding.code)) continue;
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
    const Case* leading = leading_case(index, series);
    if (!page.style().findings && leading != nullptr) {
      print_remedies(page, margin, findings, *leading);
    }
  }
}

void print_run(TerminalPage& page, const StudiedRun& run) {
  const Result& result = run.index.result();
  if (result.trace) return print_trace(page, run.index);
  if (!result.predictions.empty()) print_predictions(page, result);
  if (!result.predictions.empty() && result.cases.empty()) return;

  if (!result.comparisons.empty()) return print_comparisons(page, run.index);
  if (has_inspections_alone(result)) return print_inspections(page, run.index);

  print_machine(page, result);
  page.gap();
  if (result.cases.empty() && !has_roofs_alone(result)) page.line({{"No case was measured."}});
  if (std::ranges::any_of(result.cases, is_timed)) print_legend(page);

  FindingsByCase findings;
  for (const Finding& finding : result.findings) findings.emplace(finding.key, &finding);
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

  const auto print_label = [&](const StudiedRun& run) {
    page.gap();
    if (runs.size() > 1) page.paragraph({"== ", Ink::bold}, {run.label, Ink::bold});
  };
  for (const StudiedRun& run : studied) {
    print_label(run);
    print_run(page, run);
  }
  if (std::ranges::all_of(runs,
                          [](const LabelledResult& run) { return run.result.trace.has_value(); }))
    return page.text();
  if (needs_roof_table(runs)) print_roof_table(page, runs);
  if (runs.size() > 1) print_side_by_side(page, studied);
  print_summary(page, studied);
  if (style.findings) {
    for (const StudiedRun& run : studied) {
      if (has_inspections_alone(run.index.result()) || run.index.result().trace) continue;
      print_label(run);
      print_findings(page, run.index);
    }
  }
  return page.text();
}

}  // namespace clcompare
