#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/terminal_parts.hpp"

namespace clcompare {
namespace {

constexpr int quote_indent = 4;

Cell lead_for(const Series& series) { return {"  " + series.device->id + ": "}; }

std::string describe_sizes(const std::vector<const Case*>& group) {
  constexpr std::size_t most_listed = 4;
  if (!group.front()->has_n) return "";
  if (group.size() > most_listed) {
    return fmt::format(" at {} sizes from n = {} to {}", group.size(),
                       format_size(group.front()->key.size), format_size(group.back()->key.size));
  }
  std::vector<std::string> sizes;
  sizes.reserve(group.size());
  for (const Case* measured : group) sizes.push_back(format_size(measured->key.size));
  return " at n = " + join(sizes);
}

std::string describe(const Tuning& tuning) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : tuning) settings.push_back(fmt::format("{}={}", name, value));
  return settings.empty() ? "the default" : join(settings, " ");
}

/// A reason's first line follows `heading`. The rest is a log, which is shown once.
void print_reason(TerminalPage& page, const Series& series, const Cell& heading,
                  const std::string& reason, Shown& shown) {
  const std::size_t end = std::min(reason.find('\n'), reason.size());
  const std::string log = reason.substr(std::min(end + 1, reason.size()));
  const bool is_repeat = !trim(log).empty() && !shown.texts.insert(log).second;
  page.paragraph(
      lead_for(series),
      {fmt::format("{}{}{}{}", heading.text, reason.empty() ? "" : ": ",
                   trim(reason.substr(0, end)), is_repeat ? " (the same log as above)" : ""),
       heading.ink});
  if (!is_repeat) page.quote(log, quote_indent);
}

void print_trials(TerminalPage& page, const Series& series, Shown& shown) {
  std::set<std::pair<Tuning, Status>> rejected;
  for (const Case* measured : series.cases) {
    const std::string size = at_size(*measured);
    for (const Trial& trial : measured->trials) {
      const bool is_listed =
          page.style().detail || (is_failure(trial.status) && measured->status == Status::ok);
      if (!is_listed) continue;
      if (trial.status == Status::ok) {
        page.paragraph(lead_for(series),
                       {fmt::format("candidate {} takes {}{}{}", describe(trial.tuning),
                                    format_seconds(trial.kernel_s.value_or(0)), size,
                                    trial.tuning == measured->tuning ? ", and was chosen" : ""),
                        Ink::faint});
      } else if (rejected.emplace(trial.tuning, trial.status).second) {
        const Cell heading{fmt::format("candidate {} was rejected{} ({})", describe(trial.tuning),
                                       size, name_of(trial.status)),
                           is_failure(trial.status) ? Ink::warning : Ink::faint};
        print_reason(page, series, heading, trial.reason, shown);
      }
    }
  }
}

void print_setup(TerminalPage& page, const Series& series, const Case& leading) {
  const bool is_native = series.device->type == DeviceType::native;
  const bool detail = page.style().detail;
  const auto note = [&](const std::string& text) {
    page.paragraph(lead_for(series), {text, Ink::faint});
  };
  if (!leading.build_options.empty() && (is_native || detail))
    note("built with " + leading.build_options);
  // A user wants to know which of their own candidates won; the suite's are detail.
  if (!leading.tuning.empty() && (detail || (!is_native && leading.key.variant == "default"))) {
    note(fmt::format("it runs with {}{}", describe(leading.tuning), at_size(leading)));
  }
  if (const auto times = describe_launch_times(leading); !times.empty())
    note(fmt::format("its kernels{}: {}", at_size(leading), times));
  // A user's own function may have fewer threads than they think; the suite's are detail.
  if (leading.cores_used && (detail || (is_native && !leading.source_hash.empty()))) {
    note(fmt::format("it keeps {} busy{}", format_cores(*leading.cores_used), at_size(leading)));
  }
  if (!detail) return;
  if (!is_native) {
    note(fmt::format("start-up takes {} for the context, {} to build and {} more for the first run",
                     format_seconds(leading.context_s), format_seconds(leading.build_s),
                     format_seconds(leading.first_run_s)));
  }
  const Timing& kernel = *leading.kernel;
  note(fmt::format("the kernel's median{} lies between {} and {} ({}, {})", at_size(leading),
                   format_seconds(kernel.low_s), format_seconds(kernel.high_s),
                   counted(kernel.samples_s.size(), "sample"), name_of(kernel.stopped)));
  if (!leading.tolerance.empty()) note("the check allows " + leading.tolerance);
}

void print_printed(TerminalPage& page, const Series& series) {
  const auto printer = std::ranges::find_if(
      series.cases, [](const Case* measured) { return !trim(measured->printed).empty(); });
  if (printer == series.cases.end()) return;
  const std::string& printed = (*printer)->printed;
  constexpr int most_lines = 8;
  std::size_t end = 0;
  for (int line = 0; end < printed.size() && (line < most_lines || page.style().detail); ++line) {
    end = std::min(printed.find('\n', end), printed.size() - 1) + 1;
  }
  page.paragraph(lead_for(series), {fmt::format("it printed this{}{}:", at_size(**printer),
                                                end < printed.size() ? ", and more" : "")});
  page.quote(printed.substr(0, end), quote_indent);
}

}  // namespace

/// Sizes with one status mostly share a cause, so the first reason speaks for them.
void print_statuses(TerminalPage& page, const Series& series, Shown& shown) {
  std::vector<std::vector<const Case*>> groups;
  for (const Case* measured : series.cases) {
    if (measured->status == Status::ok) continue;
    const Case* first = groups.empty() ? nullptr : groups.back().front();
    if (first == nullptr || first->status != measured->status ||
        (page.style().detail && first->reason != measured->reason)) {
      groups.emplace_back();
    }
    groups.back().push_back(measured);
  }
  for (const auto& group : groups) {
    const Case& first = *group.front();
    const Cell heading{name_of(first.status) + describe_sizes(group),
                       is_failure(first.status) ? Ink::bad : Ink::faint};
    print_reason(page, series, heading, first.reason, shown);
  }
}

void print_notes(TerminalPage& page, const ResultIndex& index, const Series& series, Shown& shown) {
  if (!shown.cases.insert(series.cases.front()).second) return;
  print_statuses(page, series, shown);
  print_trials(page, series, shown);
  print_printed(page, series);
  if (const Case* leading = leading_case(index, series)) print_setup(page, series, *leading);
}

}  // namespace clcompare
