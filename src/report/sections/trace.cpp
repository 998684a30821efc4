// Where a traced program's time went.

#include <algorithm>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/run.hpp"

namespace clcompare::report {
namespace {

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

/// The largest first.
Table split_table(const Trace& trace) {
  using enum Column::Kind;
  Table table{{{"where", text}, {"", bar}, {"time"}, {"share"}, {"note", text}}};
  std::vector<Activity> sorted(activities.begin(), activities.end());
  std::ranges::stable_sort(sorted, std::greater<>(),
                           [&](const Activity& one) { return trace.split.*one.field; });
  for (const auto& [key, label, field] : sorted) {
    const double share = std::clamp(trace.split.*field / untraced_s(trace), 0.0, 1.0);
    const bool is_shown = share >= 0.005 || (share > 0 && field == &TimeSplit::kernels_s);
    if (field == &TimeSplit::tracing_s || !is_shown) continue;
    Row& row = table.rows.emplace_back(Row{.cells = {{label},
                                                     {},
                                                     {format_seconds(trace.split.*field)},
                                                     {format_share(share)},
                                                     {note_on(trace, field), Tone::faint}},
                                           .bar = {share}});
    for (const TimeSplit& stretch : trace.overview)
      row.strip.push_back(std::min(1.0, stretch.*field * trace.overview.size() / trace.wall_s));
  }
  return table;
}

}  // namespace

Section trace_section(const Runs& runs) {
  Section section{"trace", "Where the time goes"};
  for (const Run* run : runs) {
    const auto& trace = run->result.trace;
    if (trace && !trace->calls.empty())
      section.cards.push_back({.title = run->label, .blocks = {{split_table(*trace)}}});
  }
  return section;
}

}  // namespace clcompare::report
