#pragma once

#include <string>
#include <vector>

#include "clcompare/analysis/comparison.hpp"

// What all reports say of the insides of kernels, as plain text that each must escape.

namespace clcompare {

struct ListedLine {
  std::string number;  ///< empty for a row that is no line: a file's name, or a gap
  std::string text;
  double share = 0;  ///< of the kernel's time
  std::string note;  ///< what that time goes to, or the codes of the findings that name the line
  bool is_named = false;
};

/// One kernel's source, with each line's cost.
struct Listing {
  std::string title;
  std::vector<ListedLine> lines;
  std::vector<std::string> notes;  ///< its work, and what the sample covered
};

Listing listing_of(const ResultIndex& index, const Inspection& inspection);

/// The sentences that open a report of `inspect`: what is wrong, or that nothing is.
std::string inspection_answer(const ResultIndex& index);

/// How the counts became shares.
std::string inspection_model(const Result& result);

/// The lines that a finding names, as "blur.cl:12 | sum += x;".
std::vector<std::string> quoted_lines(const ResultIndex& index, const Finding& finding);

/// "about 1.2 ms at stake, estimated gain 3.0x", or as much of that as is known.
std::string describe_stake(const ResultIndex& index, const Finding& finding);

/// The finding that inspection_answer gives, if it gives one.
const Finding* leading_finding(const Result& result);

}  // namespace clcompare
