#include "report/answer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/comparison_text.hpp"
#include "report/inspection_text.hpp"
#include "report/roof_table.hpp"
#include "report/trace_text.hpp"

namespace clcompare {
namespace {

Answer answer_of_trace(const ResultIndex& index) {
  const TraceText text = describe_trace(index, false);
  Answer answer{text.answer, {text.without_findings}, text.next_step, text.next_command};
  if (!text.findings.empty())
    answer.paragraphs = {text.findings.front().message, text.findings.front().advice};
  return answer;
}

Answer answer_of_inspections(const ResultIndex& index) {
  const Result& result = index.result();
  const std::string job = job_operand(result, result.inspections.front().key);
  Answer answer{
      inspection_answer(index), {}, "To time it on your devices, run:", "clcompare explain " + job};
  if (const Finding* leading = leading_finding(result)) answer.paragraphs = {leading->advice};
  if (std::ranges::any_of(result.inspections,
                          [](const Inspection& one) { return !one.faults.empty(); })) {
    answer.next_step = "Mend the kernel, and look at it again with:";
    answer.next_command = "clcompare inspect " + job;
  } else if (!result.findings.empty()) {
    answer.next_step = "Edit a copy of the kernel, and check the edit with:";
    answer.next_command = "clcompare compare " + job + " COPY.cl";
  }
  return answer;
}

std::string typed_command(const Result& result) {
  std::vector<std::string> words = result.tool.command_line;
  std::ranges::transform(words, words.begin(), as_shell_word);
  return join(words, " ");
}

/// The faster version is a source file, a job file or a variant.
void adopt_faster(const Result& result, const std::string& job, Answer& answer) {
  const EditComparison& faster =
      *std::ranges::find(result.comparisons, EditVerdict::faster, &EditComparison::verdict);
  const std::string name = lower_case(faster.b);
  if (name.ends_with(".cl")) {
    answer.next_step =
        "Copy the edit into your program, and into the job's source. To see what is left to gain, "
        "run:";
    answer.next_command = "clcompare explain " + job;
    return;
  }
  answer.next_step = "To see what holds the faster version back, run:";
  answer.next_command =
      "clcompare explain " + (name.ends_with(".toml")
                                  ? as_shell_word(faster.b)
                                  : job_operand(result, {faster.workload, faster.b}));
}

Answer answer_of_comparisons(const ResultIndex& index) {
  const Result& result = index.result();
  Answer answer;
  for (const EditComparison& comparison : result.comparisons)
    answer.paragraphs.push_back(describe_comparison(index, comparison).answer);
  answer.headline = answer.paragraphs.front();
  answer.paragraphs.erase(answer.paragraphs.begin());

  const auto any_is = [&](EditVerdict verdict) {
    return std::ranges::count(result.comparisons, verdict, &EditComparison::verdict) > 0;
  };
  const std::string job = job_operand(result, {result.comparisons.front().workload, "default"});
  if (any_is(EditVerdict::not_comparable)) {
    answer.next_step =
        "If only the order varies, as it does after atomic_inc, add a launch that sorts or sums "
        "that buffer, and make the buffer \"scratch\". To look for a race instead, run:";
    answer.next_command = "clcompare inspect " + job;
  } else if (any_is(EditVerdict::different_output) || any_is(EditVerdict::inconclusive)) {
    answer.next_step = "Once the cause is mended, compare them again with:";
    answer.next_command = typed_command(result);
  } else if (any_is(EditVerdict::faster)) {
    adopt_faster(result, job, answer);
  } else {
    answer.next_step = "The edit gains nothing. To see which lines are worth changing, run:";
    answer.next_command = "clcompare inspect " + job;
  }
  return answer;
}

Answer answer_by_kind(const ResultIndex& index) {
  const Result& result = index.result();
  if (result.trace) return answer_of_trace(index);
  if (!result.comparisons.empty()) return answer_of_comparisons(index);
  if (result.kind == ResultKind::inspect) return answer_of_inspections(index);
  if (!result.predictions.empty() && result.cases.empty()) return answer_of_predictions(result);
  return has_roofs_alone(result) ? answer_of_roofs(result) : answer_of_measurements(index);
}

}  // namespace

Answer answer_of(const ResultIndex& index) {
  Answer answer = answer_by_kind(index);
  std::erase(answer.paragraphs, "");
  return answer;
}

bool was_explained(const Result& result) { return result.kind == ResultKind::explain; }

std::string job_operand(const Result& result, const CaseKey& key) {
  const JobFile* job = job_file_of(result, key.workload);
  return as_shell_word(job == nullptr ? key.workload : job->typed) +
         (goes_without_saying(key.variant) ? "" : " --variant " + as_shell_word(key.variant));
}

std::string message_with_line(const Finding& finding) {
  if (finding.lines.empty()) return finding.message;
  return fmt::format("{} See line {} of {}.", finding.message, finding.lines.front(), finding.file);
}

}  // namespace clcompare
