#pragma once

#include <set>
#include <string>
#include <vector>

#include "clcompare/diagnosis/verdicts.hpp"
#include "report/terminal_page.hpp"

namespace clcompare {

/// A result, with what several parts of its report need worked out once.
struct StudiedRun {
  std::string label;
  ResultIndex index;
  std::vector<Benchmark> benchmarks;
  std::vector<Verdict> verdicts;  ///< one for each benchmark
};

/// What the report has shown already, so that a log or a shared native case appears once.
struct Shown {
  std::set<const Case*> cases;
  std::set<std::string> texts;
};

void print_machine(TerminalPage& page, const Result& result);
void print_roof_table(TerminalPage& page, const std::vector<LabelledResult>& runs);
void print_legend(TerminalPage& page);

/// The bars and times of a benchmark's devices, at the sizes that the style asks for.
void print_phases(TerminalPage& page, const ResultIndex& index, const Benchmark& benchmark,
                  const Verdict& verdict);

/// The bars and times of all benchmarks in one table, each at the size of its verdict.
void print_overview(TerminalPage& page, const StudiedRun& run);

/// Sizes that have no time, and why.
void print_statuses(TerminalPage& page, const Series& series, Shown& shown);

/// Cases that are not ok, rejected candidates, printed text and compiler flags.
void print_notes(TerminalPage& page, const ResultIndex& index, const Series& series, Shown& shown);

void print_findings(TerminalPage& page, const ResultIndex& index);
void print_trace(TerminalPage& page, const ResultIndex& index);
void print_inspections(TerminalPage& page, const ResultIndex& index);
void print_comparisons(TerminalPage& page, const ResultIndex& index);
void print_predictions(TerminalPage& page, const Result& result);
void print_side_by_side(TerminalPage& page, const std::vector<StudiedRun>& runs);

/// Each benchmark's verdict, in a sentence or two.
void print_verdicts(TerminalPage& page, const StudiedRun& run);
void print_warnings(TerminalPage& page, const StudiedRun& run);

/// "tuned, f32, pinned"
std::string describe_setting(const std::string& variant, Precision precision, Transfer transfer);

}  // namespace clcompare
