// The answer of `fix`.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/answers/answers.hpp"
#include "report/program_rows.hpp"
#include "report/steering_notes.hpp"

namespace clcompare::report {
namespace {

std::string listed_with_and(std::vector<std::string> parts, const char* last_link) {
  if (parts.size() < 2) return join(parts);
  const std::string last = parts.back();
  parts.pop_back();
  return join(parts) + last_link + last;
}

bool needs_host(const Fix& fix) { return !fix.host_changes.empty(); }

bool has_other_kernels(const Result& result, const Fix& fix) {
  return std::ranges::any_of(result.cases, [&](const Case& measured) {
    return measured.key.workload == fix.workload &&
           std::ranges::count(measured.launches, fix.kernel, &LaunchShape::kernel) <
               std::ssize(measured.launches);
  });
}

/// Other launches may gain less than the captured one. Said after a kernel's last fix, if the two
/// runs show that.
std::optional<std::string> describe_lesser_gain(const Result& result, const Fix& fix) {
  constexpr double least_kept_share = 0.8;
  if (result.traces.size() != 2 || !has_times(result.traces.front()) ||
      !has_times(result.traces.back()))
    return std::nullopt;
  double stated = 1;
  for (const Fix& other : result.fixes) {
    if (other.kernel != fix.kernel) continue;
    if (&other > &fix || !other.speedup) return std::nullopt;
    stated *= *other.speedup;
  }
  const auto seconds_in = [&](const Trace& trace) {
    double seconds = 0;
    for (const TracedKernel& kernel : trace.kernels)
      seconds += kernel.name == fix.kernel ? kernel.total_s : 0;
    return seconds;
  };
  const double before_s = seconds_in(result.traces.front());
  const double after_s = seconds_in(result.traces.back());
  if (before_s >= least_kept_share * stated * after_s) return std::nullopt;
  return fmt::format(
      "That is for the captured launch: in the whole program it took {}, against {} before.",
      format_seconds(after_s), format_seconds(before_s));
}

std::string describe_fix(const Result& result, const Fix& fix) {
  const auto is_earlier = [&](const Fix& other) {
    return &other < &fix && other.workload == fix.workload;
  };
  std::string gain = "was faster in the search";
  if (fix.speedup) {
    gain = fmt::format("{} {}{} faster", has_other_kernels(result, fix) ? "makes the job" : "is",
                       std::ranges::any_of(result.fixes, is_earlier) ? "a further " : "",
                       format_factor(*fix.speedup));
  }
  std::vector<std::string> sentences{
      fmt::format("`{}` {} {}.", fix.kernel, gain, listed_with_and(fix.changes, ", and "))};
  if (const auto lesser = describe_lesser_gain(result, fix)) sentences.push_back(*lesser);
  std::ranges::copy(fix.host_changes, std::back_inserter(sentences));
  if (!fix.new_file.empty() && needs_host(fix)) {
    sentences.push_back(
        fmt::format("Build it from {}, which the patch makes. That file is right only with each "
                    "change of a range that is listed here.",
                    fix.new_file));
  } else if (!fix.new_file.empty()) {
    sentences.push_back(
        fmt::format("Its source is no file that clcompare could find, so the patch makes {}. Put "
                    "that text into your program.",
                    fix.new_file));
  }
  if (fix.trades_accuracy)
    sentences.emplace_back("This trades some accuracy, which stays within the tolerance.");
  if (!fix.conditions.empty()) sentences.push_back(describe_conditions(fix.conditions));
  return join(sentences, " ");
}

std::string describe_lack_of_patch(const Run& run, const std::string& subject) {
  const Result& result = run.result;
  const auto tried = std::ssize(result.tried_changes);
  if (!result.complete) return "The search was interrupted before it had a patch.";
  if (tried == 0)
    return fmt::format("No change to {} could be tried, so there is no patch.", subject);
  return fmt::format(
      "clcompare tried {} to {}, and none was both faster and right, so there is no patch.",
      counted(tried, "change"), subject);
}

std::string describe_interruption(const Result& result) {
  return fmt::format("The search was interrupted. {} the best changes so far.",
                     result.patch ? result.patch->file + " holds" : "These are");
}

void answer_for_job(const Run& run, Answer& answer) {
  const Result& result = run.result;
  const Case& baseline = result.cases.front();
  const std::string& name = baseline.key.workload;
  if (!is_timed(baseline)) {
    answer.headline = name + " does not run as it is, so no change was tried.";
    return;
  }
  if (!result.patch) {
    answer.headline = describe_lack_of_patch(run, name);
    answer.next = {
        "To see where its time goes, run:",
        "clcompare explain " + job_operand(run, baseline.key) + chosen_options(run, baseline.key)};
  } else if (!result.complete || result.comparisons.empty() ||
             !has_speedup(result.comparisons.back())) {
    answer.headline = result.complete ? result.patch->file + " holds these changes."
                                      : describe_interruption(result);
  } else {
    const EditComparison& whole = result.comparisons.back();
    answer.headline = fmt::format(
        "With {}, {} is {} faster {}: its kernels take {} where they took {}, and its output {}.",
        result.patch->file, name, format_factor(*whole.speedup), describe_place(run, whole),
        format_seconds(*whole.b_s), format_seconds(*whole.a_s),
        whole.largest_difference == 0.0 ? "is identical" : "matches within the tolerance");
  }
}

/// A driver keeps what it has built, so a first run pays for builds that later ones do not.
double without_builds_s(const Trace& trace) { return untraced_s(trace) - trace.split.building_s; }

void answer_for_second_run(const Run& run, Answer& answer) {
  const Result& result = run.result;
  const ProgramTrace& before = result.traces.front();
  const ProgramTrace& after = result.traces.back();
  if (!has_times(after) || !has_times(before)) {
    answer.headline = fmt::format(
        "There is no patch, since {} {} with the changes that made its captured launches faster.",
        before.program, after.status == ProgramStatus::ok ? "read back other results" : "failed");
    if (after.status == ProgramStatus::ok)
      answer.paragraphs.push_back(describe_check(result, after));
    return;
  }
  const auto is_by_hand = [](const Fix& fix) { return needs_host(fix) || !fix.new_file.empty(); };
  const std::string means = !result.patch || std::ranges::any_of(result.fixes, is_by_hand)
                                ? "the changes to its kernels below"
                                : result.patch->file;
  const std::string ending =
      after.check == OutputCheck::agreed ? ", and reads back the same results." : ".";
  const std::array whole{format_seconds(without_builds_s(after)),
                         format_seconds(without_builds_s(before))};
  const std::array kernels{format_seconds(after.split.kernels_s),
                           format_seconds(before.split.kernels_s)};
  // From one run to the next, the rest of a program can differ by more than its kernels saved.
  const double saved_s = before.split.kernels_s - after.split.kernels_s;
  const bool shows_in_whole =
      std::abs(without_builds_s(before) - without_builds_s(after) - saved_s) <= saved_s / 2;
  const auto& first = shows_in_whole ? whole : kernels;
  const auto& second = shows_in_whole ? kernels : whole;
  answer.headline = fmt::format("With {}, {} {} {} on {} where it {} {}{}", means, before.program,
                                shows_in_whole ? "takes" : "spends",
                                first[0] + (shows_in_whole ? "" : " in its kernels"), after.device,
                                shows_in_whole ? "took" : "spent", first[1], ending);
  if (after.check != OutputCheck::agreed)
    answer.paragraphs.push_back(describe_check(result, after));
  const std::string other_times =
      shows_in_whole ? fmt::format("Its kernels take {} where they took {}.", second[0], second[1])
                     : fmt::format(
                           "The whole of it takes {} where it took {}, but the changes do not "
                           "explain that: the "
                           "rest of a program varies from run to run.",
                           second[0], second[1]);
  answer.paragraphs.push_back(
      other_times + " These times are from one run each, and leave out the building of kernels.");
}

void answer_for_traced(const Run& run, Answer& answer) {
  const Result& result = run.result;
  const Trace& trace = *result.trace;
  if (result.traces.size() == 2) return answer_for_second_run(run, answer);
  if (!trace.ending.empty() && result.cases.empty()) {
    answer.headline = fmt::format("{} {}, so no change was tried.", trace.program, trace.ending);
  } else if (result.fixes.empty()) {
    answer.headline = describe_lack_of_patch(run, "the kernels of " + trace.program);
  } else if (!result.complete) {
    answer.headline = describe_interruption(result) + " The whole program was not run with them.";
  } else {
    answer.headline = fmt::format(
        "{} the kernels of {} faster. Each was checked on one launch, and the whole program was "
        "not checked with them.",
        result.patch ? "The changes of " + result.patch->file + " make" : "These changes make",
        trace.program);
  }
}

/// Those that a measured change does not already stand for.
std::vector<std::string> host_findings(const Result& result) {
  std::vector<std::string> texts;
  for (const Finding& finding : result.findings) {
    const auto has_cured = [&](const Fix& fix) {
      return needs_host(fix) && fix.kernel == finding.kernel;
    };
    if (finding.code == FindingCode::startup_cost || std::ranges::any_of(result.fixes, has_cured))
      continue;
    const std::string stake =
        finding.seconds ? " About " + format_seconds(*finding.seconds) + " is at stake." : "";
    texts.push_back(message_with_line(finding) + stake + " " + finding.advice);
  }
  return texts;
}

void add_numbered(const Result& result, Answer& answer) {
  int number = 0;
  const auto add = [&](const std::string& text) {
    answer.points.push_back(fmt::format("{}. {}", ++number, text));
  };
  std::vector<std::string> of_host;
  for (const Fix& fix : result.fixes) {
    if (needs_host(fix)) of_host.push_back(describe_fix(result, fix));
    if (!needs_host(fix)) add(describe_fix(result, fix));
  }
  if (!result.fixes.empty() && !result.trace) {
    const auto& checks = result.fixes.back().checks;
    answer.points.push_back(
        checks.empty() ? "The patch was checked only on the job's own size and data."
                       : "The patch was also checked " + listed_with_and(checks, ", and ") + ".");
  }
  std::ranges::copy(host_findings(result), std::back_inserter(of_host));
  if (of_host.empty()) return;
  answer.points.push_back(of_host.size() == 1
                              ? "One change is in your host code:"
                              : fmt::format("{} changes are in your host code:", of_host.size()));
  std::ranges::for_each(of_host, add);
}

Command step_to_apply(const Run& run, const PatchFile& patch) {
  const bool is_typed = run.is_private && !patch.typed_file.empty();
  const std::string& folder = is_typed ? patch.typed_folder : patch.folder;
  return {"To apply it, run:",
          fmt::format("patch -p1{} < {}", folder.empty() ? "" : " -d " + as_shell_word(folder),
                      as_shell_word(is_typed ? patch.typed_file : patch.file))};
}

}  // namespace

Answer answer_of_fixes(const Run& run) {
  const Result& result = run.result;
  if (!result.trace && result.cases.empty()) return {"Nothing was measured."};
  Answer answer;
  if (result.trace) answer_for_traced(run, answer);
  if (!result.trace) answer_for_job(run, answer);
  add_numbered(result, answer);
  if (result.patch) answer.next = step_to_apply(run, *result.patch);
  if (const auto step = result.trace ? step_to_steer(*result.trace) : std::nullopt)
    answer.next = *step;
  return answer;
}

}  // namespace clcompare::report
