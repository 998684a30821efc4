#pragma once

#include <string>
#include <vector>

#include "clcompare/analysis/comparison.hpp"

// What a result comes to, for someone who reads nothing else. It is plain text that each report
// must escape.

namespace clcompare {

struct Answer {
  std::string headline;                 ///< who wins, or what is slow
  std::vector<std::string> paragraphs;  ///< why, and what to change
  std::string next_step;                ///< the sentence that leads to the command
  std::string next_command;
};

/// For any kind of result.
Answer answer_of(const ResultIndex& index);

// Parts of answer_of.
Answer answer_of_measurements(const ResultIndex& index);
Answer answer_of_roofs(const Result& result);
Answer answer_of_predictions(const Result& result);

/// Whether `explain` made the result.
bool was_explained(const Result& result);

/// The words with which a command names a case's job, as in "matmul --variant naive".
std::string job_operand(const Result& result, const CaseKey& key);

/// A finding's message, with the line that it names.
std::string message_with_line(const Finding& finding);

}  // namespace clcompare
