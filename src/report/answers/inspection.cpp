#include <algorithm>

#include "clcompare/analysis/inspections.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {

Answer answer_of_inspections(const Run& run) {
  const Result& result = run.result;
  if (result.inspections.empty()) return {"No kernel was inspected."};
  // A fault has no gain, and comes before all else.
  const auto fault =
      std::ranges::find(result.findings, std::optional<double>(), &Finding::estimated_gain);
  const auto doubted = std::ranges::find_if_not(result.inspections, is_whole);
  const bool has_fault = fault != result.findings.end();
  const auto first = has_fault ? fault : result.findings.begin();
  const bool has_doubt = !has_fault && doubted != result.inspections.end();

  Answer answer{
      "The sample shows no overrun, no race, and no line that wastes a GPU's time in a known way."};
  if (first == result.findings.end()) {
    answer.next = {"To time it on your devices, run:",
                   "clcompare explain " + job_operand(run, result.inspections.front().key)};
  } else if (has_fault) {
    answer.next = {
        "Mend the kernel, and look at it again with:",
        "clcompare inspect " + job_operand(run, first->key) + chosen_options(run, first->key)};
  } else {
    answer.next = step_to_compare(run, first->key);
  }
  if (has_doubt) {
    answer.headline = describe_doubt(*doubted).value_or("");
    if (first == result.findings.end())
      answer.next.step = "To see how your devices do with it, run:";
  } else if (first != result.findings.end()) {
    answer.headline = message_with_line(*first);
    if (result.jobs.size() > 1) answer.headline = first->key.workload + ": " + answer.headline;
  }
  return answer;
}

}  // namespace clcompare::report
