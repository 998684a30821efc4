#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {
namespace {

double factor_of(double speedup) { return std::max(speedup, 1 / speedup); }

std::string answer_for(const EditComparison& comparison, const std::string& place) {
  const std::string& a = comparison.a;
  const std::string& b = comparison.b;
  if (comparison.verdict == EditVerdict::different_output)
    return fmt::format("{} gives another output than {} {}, so no time is shown.", b, a, place);
  if (comparison.verdict == EditVerdict::not_comparable) {
    return fmt::format("{} cannot be compared with {}, whose output changes from run to run {}.", b,
                       a, place);
  }
  if (!has_speedup(comparison))
    return fmt::format("{} and {} could not be compared {}.", b, a, place);
  if (comparison.verdict == EditVerdict::same)
    return fmt::format("{} is as fast as {} {}.", b, a, place);
  const bool has_interval = comparison.pairs >= samples_for_95_percent;
  const std::string pairs = counted(comparison.pairs, "pair");
  if (comparison.verdict == EditVerdict::inconclusive) {
    return has_interval
               ? fmt::format("The times scatter too widely to tell {} from {} {}.", b, a, place)
               : fmt::format("With only {} of runs, {} cannot be told from {} {}.", pairs, b, a,
                             place);
  }
  const std::string change = describe_speedup(comparison, *comparison.speedup);
  if (has_interval) return fmt::format("{} is {} than {} {}.", b, change, a, place);
  return fmt::format("{} is about {} than {} {}, from {} of runs.", b, change, a, place, pairs);
}

std::string describe_outputs(const EditComparison& comparison, const Case* b) {
  const bool is_exact = comparison.largest_difference == 0.0;
  std::string text = "The outputs match.";
  if (is_exact) {
    text = "The outputs are identical.";
  } else if (comparison.largest_difference) {
    text = fmt::format(
        "The outputs match: no value differs by more than {:.2g}, which is within the tolerance.",
        *comparison.largest_difference);
  }
  if (b == nullptr) return text;
  if (b->readback_bytes == 0) return "The outputs were not compared. " + b->check_note;
  if (b->check == Check::verified) return text + " They also match the job's reference.";
  return text + " " +
         (b->check_note.empty() ? "No reference says whether they are right." : b->check_note);
}

/// The faster version is a source file, a job file or a variant.
Command adopt_faster(const Run& run, const EditComparison& faster, const std::string& job) {
  if (lower_case(faster.b).ends_with(".cl")) {
    return {
        "Copy the edit into your program, and into the job's source. To see what is left to gain, "
        "run:",
        "clcompare explain " + job};
  }
  return {"To see what holds the faster version back, run:",
          "clcompare explain " + job_operand(run, {faster.workload, faster.b})};
}

Command step_after_comparisons(const Run& run) {
  const auto& all = run.result.comparisons;
  const auto any_is = [&](EditVerdict verdict) {
    return std::ranges::count(all, verdict, &EditComparison::verdict) > 0;
  };
  const std::string job = job_operand(run, {all.front().workload, "default"});
  if (any_is(EditVerdict::not_comparable)) {
    return {
        "If only the order varies, as it does after atomic_inc, add a launch that sorts or sums "
        "that buffer, and make the buffer \"scratch\". To look for a race instead, run:",
        "clcompare inspect " + job};
  }
  if (any_is(EditVerdict::different_output) || any_is(EditVerdict::inconclusive)) {
    const Tool& tool = run.result.tool;
    return {"Once the cause is mended, compare them again with:",
            as_command(run.is_private && !tool.typed_line.empty() ? tool.typed_line
                                                                  : tool.command_line)};
  }
  const auto faster = std::ranges::find(all, EditVerdict::faster, &EditComparison::verdict);
  if (faster != all.end()) return adopt_faster(run, *faster, job);
  return {"The edit gains nothing. To see which lines are worth changing, run:",
          "clcompare inspect " + job};
}

}  // namespace

const Case* case_of(const Run& run, const EditComparison& comparison, const std::string& version) {
  CaseKey key{comparison.workload, version, comparison.device, comparison.size};
  if (const Case* in_f32 = run.index.find(key)) return in_f32;
  key.precision = Precision::f64;
  return run.index.find(key);
}

std::string describe_speedup(const EditComparison& comparison, double speedup) {
  const double factor = factor_of(speedup);
  return (factor_of(*comparison.speedup) < 1.5 ? fmt::format("{:.1f}%", 100 * (factor - 1))
                                               : format_factor(factor)) +
         (speedup >= 1 ? " faster" : " slower");
}

bool has_speedup(const EditComparison& comparison) {
  return comparison.verdict != EditVerdict::different_output && comparison.speedup > 0.0 &&
         comparison.low > 0.0 && comparison.high > 0.0 && comparison.a_s && comparison.b_s;
}

std::string describe_place(const Run& run, const EditComparison& comparison) {
  const Case* first = case_of(run, comparison, comparison.a);
  return fmt::format("on {} ({}){}", comparison.device, run.index.device(comparison.device).name,
                     first != nullptr ? at_size(*first) : "");
}

Answer answer_of_comparisons(const Run& run) {
  if (run.result.comparisons.empty()) return {"Nothing was compared."};
  Answer answer{.next = step_after_comparisons(run)};
  for (const EditComparison& comparison : run.result.comparisons) {
    std::string& text =
        answer.headline.empty() ? answer.headline : answer.paragraphs.emplace_back();
    text = answer_for(comparison, describe_place(run, comparison));
    if (has_speedup(comparison))
      text += " " + describe_outputs(comparison, case_of(run, comparison, comparison.b));
  }
  return answer;
}

}  // namespace clcompare::report
