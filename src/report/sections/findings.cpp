// The causes of slowness and the faults, each with its evidence and the change to make.

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "clcompare/analysis/sites.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answers/answers.hpp"
#include "report/source_text.hpp"

namespace clcompare::report {
namespace {

constexpr std::size_t most_shown_sites = 3;

std::vector<std::string> quoted_lines(const ResultIndex& index, const Finding& finding) {
  std::vector<std::string> quotes;
  for (const std::int64_t number : finding.lines) {
    std::string& quote = quotes.emplace_back(fmt::format("{}:{}", finding.file, number));
    for (const Inspection* inspection : index.inspections_of(finding.key)) {
      for (const SourceLine& line : inspection->source) {
        if (inspection->kernel == finding.kernel && line.file == finding.file &&
            line.line == number)
          quote += " | " + with_spaces_for_tabs(trim(line.text));
      }
    }
  }
  for (const std::string& line : finding.edit) quotes.push_back(with_spaces_for_tabs(line));
  const std::span sites = finding.sites;
  for (const Site& site : sites.first(std::min(sites.size(), most_shown_sites))) {
    const std::string place = describe_place(site.place);
    if (place.empty()) continue;
    quotes.push_back(fmt::format("{} | {}, {}", place, site.call, counted(site.count, "time")));
    for (const CodePlace& caller : site.callers)
      quotes.push_back("  called from " + describe_place(caller));
  }
  return quotes;
}

void add_note_on_lines(const std::vector<Finding>& findings, Card& card) {
  const auto lacks_line = [](const Finding& finding) {
    return !finding.sites.empty() && finding.sites.front().place.line == 0;
  };
  if (std::ranges::any_of(findings, lacks_line))
    add_text(card,
             "Some calls have no line. C and C++ give lines if they are built with -g, and not "
             "stripped.");
}

/// "about 1.2 ms at stake, estimated gain 3.0x", or as much of that as is known.
std::string describe_stake(const ResultIndex& index, const Finding& finding) {
  std::vector<std::string> parts;
  // The other stakes are those of each run, which is why they rank above a larger one of these.
  const char* kind = finding.code == FindingCode::startup_cost ? "paid once" : "at stake";
  const bool is_traced = index.result().trace && index.result().kind != ResultKind::inspect;
  if (finding.seconds && (is_traced || index.find(finding.key) != nullptr))
    parts.push_back(fmt::format("about {} {}", format_seconds(*finding.seconds), kind));
  if (const std::string gain = describe_gain(finding); !gain.empty()) parts.push_back(gain);
  return join(parts);
}

/// "matmul (naive, f32, pinned) at n = 4096 on gpu0: 2.1x slower than native"
std::string describe_subject(const ResultIndex& index, const CaseKey& key) {
  const Case* measured = index.find(key);
  std::string title = fmt::format(
      "{} ({}){} on {}", key.workload, describe_setting(key.variant, key.precision, key.transfer),
      index.at_size(key), measured != nullptr ? key.device : index.device(key.device).name);
  const auto round_trip = measured != nullptr
                              ? compare_with_baseline(index, *measured, Scenario::round_trip)
                              : std::nullopt;
  if (!round_trip) return title;
  const std::string ratio = describe_ratio(*round_trip);
  const char* link = ratio == "level" ? "with" : "to compare with";
  if (round_trip->standing != Comparison::Standing::level) link = "than";
  return fmt::format("{}: {} {} {}{}", title, ratio, link,
                     index.baseline_case(*measured)->key.device,
                     is_judged_mapped(*measured) ? " once it is mapped" : "");
}

/// A plain run of several benchmarks shows only the findings whose remedy its verdicts leave out.
bool is_brief(const Run& run, const Finding& finding) {
  const bool has_remedy =
      !finding.code.is_known() || has_trait(finding.code, FindingTrait::has_remedy);
  return run.has_full_findings || (run.benchmarks.size() > 1 && has_remedy);
}

void add_finding(const Run& run, const Finding& finding, int rank, Card& card) {
  const Depth depth = is_brief(run, finding) ? Depth::brief : Depth::detail;
  card.depth = std::min(card.depth, depth);
  card.blocks.push_back(
      {RankedFinding{rank, title_of(finding.code), name_of(finding.code),
                     describe_stake(run.index, finding), message_with_kernel(finding),
                     quoted_lines(run.index, finding), finding.evidence, finding.advice},
       depth});
  if (run.result.trace && run.is_private && finding.code == FindingCode::failed_call)
    card.blocks.push_back({Log{std::string(trim(run.result.trace->build_log))}});
}

void add_experiments(const Run& run, const CaseKey& subject, Card& card) {
  Table table{
      {{"experiment", Column::Kind::text}, {"device", Column::Kind::text}, {"kernel"}, {"total"}}};
  for (const Experiment* experiment : run.index.experiments_on(subject)) {
    const Case& outcome = experiment->outcome;
    const bool has_times = is_timed(outcome);
    table.rows.push_back(
        {{{experiment->change},
          device_cell(run, outcome.key.device),
          {has_times ? format_seconds(outcome.kernel->median_s) : name_of(outcome.status)},
          {has_times ? format_seconds(outcome.total->median_s) : "-"}}});
  }
  if (!table.rows.empty()) card.blocks.push_back({table, Depth::detail});
}

}  // namespace

Section findings_section(const Runs& runs) {
  Section section{"findings", "Findings"};
  for (const Run* run : runs) {
    const auto& findings = run->result.findings;
    const bool is_of_program = run->result.trace.has_value();
    if (findings.empty() && run->has_full_findings && !run->benchmarks.empty() &&
        std::ranges::none_of(run->result.cases, is_failure, &Case::status)) {
      add_text(section.cards.emplace_back(Card{run->label}),
               "No findings: no OpenCL device has a valid case that a known cause holds back.");
    }
    // Those of one case share a card, and so do all of a program's.
    for (auto finding = findings.begin(); finding != findings.end();) {
      const CaseKey& key = finding->key;
      Card& card = section.cards.emplace_back(
          is_of_program ? Card{run->label}
                        : Card{labelled(*run, describe_subject(run->index, key)),
                               subject_of(*run, key.workload, key.device), Depth::detail});
      for (int rank = 1; finding != findings.end() && (is_of_program || finding->key == key);
           ++finding)
        add_finding(*run, *finding, rank++, card);
      if (!is_of_program) add_experiments(*run, key, card);
      if (is_of_program) add_note_on_lines(findings, card);
    }
  }
  return section;
}

}  // namespace clcompare::report
