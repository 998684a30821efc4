#pragma once

#include <string>
#include <vector>

#include "clcompare/result/result.hpp"

namespace clcompare {

/// A result and what to call its machine where several stand side by side.
struct LabelledResult {
  std::string label;
  Result result;
};

struct TerminalStyle {
  bool colour = false;
  bool detail = false;  ///< every size and every trial, not only each workload's largest size
  int columns = 100;
};

std::string render_terminal(const std::vector<LabelledResult>& runs, const TerminalStyle& style);
/// What a trace says, for the terminal while its kernels are still to be explained.
std::string render_first_answer(const Result& result, const TerminalStyle& style);

/// A sentence for those who post a result that holds source lines. Empty if it holds none.
std::string source_notice(const Result& result);

std::string render_csv(const std::vector<LabelledResult>& runs);
std::string render_markdown(const std::vector<LabelledResult>& runs, bool detail);
std::string render_html(const std::vector<LabelledResult>& runs);

}  // namespace clcompare
