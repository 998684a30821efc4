#include "report/trace_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/captured.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/inspection_text.hpp"

namespace clcompare {
namespace {

std::string trace_answer(const ResultIndex& index, const Trace& trace) {
  std::vector<std::string> devices;
  devices.reserve(trace.devices.size());
  for (const std::string& id : trace.devices)
    devices.push_back(fmt::format("{} ({})", id, index.device(id).name));
  std::string answer = fmt::format(
      "{} {} {}{}.", trace.program, trace.ending.empty() ? "took" : trace.ending + " after",
      format_seconds(untraced_s(trace)), devices.empty() ? "" : " on " + join(devices, " and "));
  if (trace.calls.empty()) return answer + " No OpenCL call was seen.";
  if (const auto& call = trace.unfinished; call && !trace.ending.empty()) {
    answer += fmt::format(
        " By then it had been in {} for {}{}.", call->name, format_seconds(call->seconds),
        call->last_kernel.empty() ? ""
                                  : ", and its last launch was of `" + call->last_kernel + "`");
  }
  if (trace.is_partial) return answer + " Only a part of its OpenCL work could be seen.";
  if (trace.split.kernels_s > 0)
    return answer +
           fmt::format(" Its kernels ran for {} of that.", format_seconds(trace.split.kernels_s));
  return answer +
         (trace.kernels.empty() ? " It launched no kernel." : " No kernel could be timed.");
}

/// Without this, a few small findings would pass for the cause.
std::string unexplained_kernel(const Result& result, const Trace& trace) {
  if (trace.kernels.empty()) return "";
  const TracedKernel& kernel = trace.kernels.front();
  const double share = std::min(1.0, kernel.total_s / untraced_s(trace));
  const Case* measured = captured_case(result, kernel, kernel.device);
  if (share < 0.3 || measured == nullptr || !is_timed(*measured) ||
      std::ranges::count(result.findings, kernel.name, &Finding::kernel) > 0)
    return "";
  return fmt::format(" `{}` takes {} of the whole, and no known fault was found in it.",
                     kernel.name, format_share(share));
}

/// The costliest kernel that has a job, but no time from it on the device that the program used.
const TracedKernel* failed_replay(const Result& result, const Trace& trace) {
  for (const TracedKernel& kernel : trace.kernels) {
    const Case* measured = captured_case(result, kernel, kernel.device);
    if (measured != nullptr && is_failure(measured->status)) return &kernel;
  }
  return nullptr;
}

/// Of a failed replay: whether it ran to its end.
bool gave_other_output(const Result& result, const TracedKernel& kernel) {
  return captured_case(result, kernel, kernel.device)->status == Status::wrong;
}

std::string note_on(const Trace& trace, double TimeSplit::*activity) {
  const Patterns& patterns = trace.patterns;
  std::vector<std::string> parts;
  if (activity == &TimeSplit::kernels_s) {
    for (std::size_t i = 0;
         i < std::min<std::size_t>(2, trace.kernels.size()) && trace.kernels[i].total_s > 0; ++i)
      parts.push_back(trace.kernels[i].name + " " + format_seconds(trace.kernels[i].total_s));
  } else if (activity == &TimeSplit::copies_s) {
    for (const TracedCopies& copies : trace.copies) {
      const std::array ways{" sent", " read back", " on the device"};
      if (copies.bytes > 0)
        parts.push_back(format_bytes(copies.bytes) +
                        ways.at(static_cast<std::size_t>(copies.direction)));
    }
  } else if (activity == &TimeSplit::building_s) {
    const std::int64_t builds = patterns.first_builds.count + patterns.rebuilds.count +
                                patterns.builds_with_other_options.count;
    if (builds > 0) parts.push_back(counted(builds, "build"));
  } else if (activity == &TimeSplit::starting_s && trace.processes == 1 &&
             patterns.remade_contexts.count == 0) {
    parts.emplace_back("paid once");
  } else if (activity == &TimeSplit::waiting_s && !trace.unfinished && trace.split.kernels_s > 0) {
    const bool are_all_timed = std::ranges::all_of(trace.kernels, [](const TracedKernel& kernel) {
      return kernel.timed_launches == kernel.launches;
    });
    if (!trace.is_partial)
      parts.emplace_back(are_all_timed ? "while the device ran nothing" : "for short launches");
  } else if (activity == &TimeSplit::own_code_s && trace.is_partial) {
    parts.emplace_back("with the calls that were not seen");
  } else if (activity == &TimeSplit::own_code_s && trace.asleep_s >= 0.05 * untraced_s(trace)) {
    parts.push_back("asleep for about " + format_seconds(trace.asleep_s));
  }
  return join(parts);
}

std::vector<SplitRow> split_rows(const Trace& trace) {
  std::vector<SplitRow> rows;
  for (std::size_t i = 0; i < activities.size() && !trace.calls.empty(); ++i) {
    const auto field = activities.at(i).field;
    const double share = std::clamp(trace.split.*field / untraced_s(trace), 0.0, 1.0);
    if (field != &TimeSplit::tracing_s &&
        (share >= 0.005 || (share > 0 && field == &TimeSplit::kernels_s)))
      rows.push_back({i, trace.split.*field, share, note_on(trace, field)});
  }
  std::ranges::stable_sort(rows, std::greater<>(), &SplitRow::seconds);
  return rows;
}

RankedFinding ranked(const ResultIndex& index, const Finding& finding) {
  std::string stake = name_of(finding.code);
  if (const std::string more = stake_in_program(finding); !more.empty()) stake += ", " + more;
  return {(finding.message_omits_kernel ? "In `" + finding.kernel + "`: " : "") + finding.message,
          stake, quoted_lines(index, finding), finding.evidence, finding.advice};
}

/// The costliest that has a job. Once they have been looked inside, the first with a weighty
/// finding.
const TracedKernel* kernel_to_edit(const Result& result, const Trace& trace) {
  const auto& kernels = trace.kernels;
  for (const Finding& finding : result.findings) {
    if (result.cases.empty() || finding.seconds.value_or(HUGE_VAL) < 0.1 * trace.split.kernels_s)
      break;
    const auto named = std::ranges::find(kernels, finding.kernel, &TracedKernel::name);
    if (named != kernels.end() && !named->job.empty()) return &*named;
  }
  const auto first =
      std::ranges::find_if(kernels, [](const TracedKernel& kernel) { return !kernel.job.empty(); });
  return first == kernels.end() ? nullptr : &*first;
}

void add_next_step(const Result& result, const Trace& trace, TraceText& text) {
  const auto has_problem = [](const TracedKernel& kernel) {
    return !kernel.capture_problem.empty();
  };
  const TracedKernel* kernel = kernel_to_edit(result, trace);
  const auto has_fault = [&](const Inspection& one) {
    return one.kernel == kernel->name && !one.faults.empty();
  };
  if (kernel != nullptr && std::ranges::any_of(result.inspections, has_fault)) {
    text.next_step = "To see the first case of the fault, run:";
    text.next_command = "clcompare inspect " + as_shell_word(kernel->job);
  } else if (kernel != nullptr && kernel == failed_replay(result, trace)) {
    if (gave_other_output(result, *kernel)) {
      text.next_step =
          "An output that follows the order of atomic operations differs from run to run, and so "
          "does one with a race. ";
    }
    text.next_step += "To look inside the kernel all the same, run:";
    text.next_command = "clcompare inspect " + as_shell_word(kernel->job);
  } else if (kernel != nullptr) {
    const bool has_run = !result.cases.empty();
    text.next_step = fmt::format("`{}` and its data are in {}. {}", kernel->name,
                                 kernel->job.substr(0, kernel->job.rfind('/') + 1),
                                 has_run ? "Edit a copy of its source, and check the edit with:"
                                         : "To look inside it, run:");
    text.next_command = fmt::format("clcompare {} {}{}", has_run ? "compare" : "explain",
                                    as_shell_word(kernel->job), has_run ? " COPY.cl" : "");
  } else if (trace.calls.empty()) {
    text.next_step = "To see which devices this machine has, run:";
    text.next_command = "clcompare devices";
  } else if (trace.kernels.empty() || std::ranges::any_of(trace.kernels, has_problem)) {
    text.next_step = "To see each call in ui.perfetto.dev, run your command again like this:";
    text.next_command = "clcompare trace --timeline timeline.json -- YOUR COMMAND";
  } else {
    text.next_step = "To look inside the costliest kernels, run your command again like this:";
    text.next_command = "clcompare explain -- YOUR COMMAND";
  }
}

}  // namespace

std::string stake_in_program(const Finding& finding) {
  std::vector<std::string> parts;
  if (finding.seconds) parts.push_back("about " + format_seconds(*finding.seconds) + " at stake");
  if (const std::string gain = describe_gain(finding); !gain.empty()) parts.push_back(gain);
  return join(parts);
}

TraceText describe_trace(const ResultIndex& index, bool is_whole) {
  const Result& result = index.result();
  const Trace& trace = result.trace.value();
  TraceText text{.answer = trace_answer(index, trace) + unexplained_kernel(result, trace),
                 .split = split_rows(trace),
                 .tables = trace_tables(trace, is_whole),
                 .notes = trace_notes(index)};
  for (const Finding& finding : result.findings) text.findings.push_back(ranked(index, finding));
  const TracedKernel* failed = failed_replay(result, trace);
  if (failed != nullptr)
    text.answer +=
        fmt::format(" Run alone, `{}` {}, so it has no time of its own.", failed->name,
                    gave_other_output(result, *failed) ? "did not give the program's output"
                                                       : "failed before it gave an output");
  if (text.findings.empty() && !trace.calls.empty() && !has_all_commands(trace)) {
    text.without_findings =
        "No findings, but waits, copies and the program's own code could not be judged.";
  } else if (text.findings.empty() && !trace.calls.empty()) {
    text.without_findings =
        result.cases.empty() || failed != nullptr
            ? "No findings: the program uses OpenCL in no way that is known to waste time."
            : "No findings: neither the calls nor the captured kernels waste time in a known way.";
  }
  add_next_step(result, trace, text);
  return text;
}

}  // namespace clcompare
