#pragma once

#include <string>
#include <vector>

#include "clcompare/result/json.hpp"
#include "report/digest.hpp"

// What page/answer.js and page/findings.js draw.

namespace clcompare {

Json answer_data(const ResultIndex& index);

Json finding_data(const ResultIndex& index, const Finding& finding);

/// Which of several runs is the fastest, and how often. Empty if no two timed the same work.
std::string describe_fastest_run(const std::vector<LabelledResult>& runs,
                                 const std::vector<CommonBenchmark>& benchmarks);

}  // namespace clcompare
