#pragma once

#include <string>
#include <vector>

#include "clcompare/analysis/comparison.hpp"

// What all reports say of a traced program, as plain text that each must escape.

namespace clcompare {

struct SplitRow {
  std::size_t activity = 0;  ///< its place in `activities`
  double seconds = 0;
  double share = 0;
  std::string note;
};

struct RankedFinding {
  std::string message;
  std::string stake;  ///< "repeated-build, about 2.30 s at stake"
  std::vector<std::string> quotes;
  std::string evidence;
  std::string advice;
};

/// The first row holds the headers.
using TextTable = std::vector<std::vector<std::string>>;

struct TraceText {
  std::string answer;
  std::vector<SplitRow> split;  ///< the largest first
  std::vector<RankedFinding> findings;
  std::string without_findings;   ///< what to say in their place
  std::vector<TextTable> tables;  ///< of kernels and of calls
  std::vector<std::string> notes;
  std::string next_step;  ///< the sentence that leads to the command
  std::string next_command;
};

/// `is_whole` gives the tables all their rows.
TraceText describe_trace(const ResultIndex& index, bool is_whole);

// Parts of that.
std::string stake_in_program(const Finding& finding);
std::vector<TextTable> trace_tables(const Trace& trace, bool is_whole);
std::vector<std::string> trace_notes(const ResultIndex& index);

}  // namespace clcompare
