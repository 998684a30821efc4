// The cases that have no time, and why.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/run.hpp"

namespace clcompare::report {
namespace {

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

/// Sizes with one status mostly share a cause, so the first reason speaks for them. The others are
/// detail.
void add_statuses(const Run& run, const Series& series, bool has_overview, Card& card) {
  std::vector<std::vector<const Case*>> groups;
  for (const Case* measured : series.cases) {
    if (measured->status == Status::ok) continue;
    if (groups.empty() || groups.back().front()->status != measured->status) groups.emplace_back();
    groups.back().push_back(measured);
  }
  const std::size_t first_block = card.blocks.size();
  const bool has_times = leading_case(run.index, series) != nullptr;
  for (const auto& group : groups) {
    const Status status = group.front()->status;
    const auto add = [&](const std::vector<const Case*>& cases, Depth depth) {
      add_reason(
          card,
          {fmt::format("{}, {}{}", series_name(cases[0]->key), name_of(status),
                       describe_sizes(cases)),
           is_failure(status) ? Tone::bad : Tone::plain, device_cell(run, series.device->id)},
          cases[0]->reason, depth);
    };
    add(group, has_overview && has_times && !is_failure(status) ? Depth::detail : Depth::brief);
    for (std::size_t i = 1; i < group.size(); ++i) {
      if (group[i]->reason != group[i - 1]->reason) add({group[i]}, Depth::detail);
    }
  }
  for (std::size_t i = first_block; i < card.blocks.size(); ++i)
    card.blocks[i].subject = subject_of(run, series.cases[0]->key.workload, series.device->id);
}

}  // namespace

Section failures_section(const Runs& runs) {
  Card card;
  const bool has_overview = needs_overview(runs);
  for (const Run* run : runs) {
    for (const Series& series : all_series(run->index))
      add_statuses(*run, series, has_overview, card);
  }
  return {"failures", "Failed and skipped", "", {card}};
}

}  // namespace clcompare::report
