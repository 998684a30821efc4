#include "plan/fix/launch_changes.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

using Extents = std::vector<std::int64_t>;

std::optional<std::int64_t> plain_number(std::string_view text) {
  text = trim(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

/// The X and the K of an expression that is just round_up(X, K), with a number for K.
std::optional<std::pair<std::string, std::int64_t>> rounded_parts(const std::string& extent) {
  constexpr std::string_view opening = "round_up(";
  const std::size_t comma = extent.rfind(',');
  if (!extent.starts_with(opening) || !extent.ends_with(')') || comma == std::string::npos)
    return std::nullopt;
  const std::string inner = extent.substr(opening.size(), comma - opening.size());
  int depth = 0;
  for (const char letter : inner) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (depth < 0) return std::nullopt;
  }
  const auto step = plain_number(extent.substr(comma + 1, extent.size() - comma - 2));
  return step ? std::optional(std::pair(inner, *step)) : std::nullopt;
}

/// The result is never less than `extent`.
std::string rounded_up(const std::string& extent, const std::string& step) {
  const auto number = plain_number(extent);
  const auto unit = plain_number(step);
  if (unit == 1) return extent;
  if (number && unit) return std::to_string((*number + *unit - 1) / *unit * *unit);
  const auto parts = rounded_parts(extent);
  if (!parts || !unit) return fmt::format("round_up({}, {})", extent, step);
  if (parts->second % *unit == 0) return extent;
  return fmt::format("round_up({}, {})", parts->first, std::lcm(parts->second, *unit));
}

void divide_range(std::int64_t elements, LaunchText& launch) {
  std::string& extent = launch.global.front();
  const auto number = plain_number(extent);
  extent = number ? std::to_string((*number + elements - 1) / elements)
                  : fmt::format("ceil_div({}, {})", extent, elements);
  if (!launch.local.empty()) extent = rounded_up(extent, launch.local.front());
}

void regroup(const LaunchEdit& edit, LaunchText& launch) {
  if (edit.local.size() != launch.global.size())
    throw InputError("the launch has other dimensions");
  const auto is_divided = [](const std::string& extent, std::int64_t group) {
    return plain_number(extent).value_or(0) % group == 0;
  };
  if (!edit.pads && !std::ranges::equal(launch.global, edit.local, is_divided)) return;
  launch.local.resize(edit.local.size(), "1");
  for (std::size_t axis = 0; axis < edit.local.size(); ++axis) {
    const std::string extent = std::to_string(edit.local[axis]);
    const bool divides = plain_number(launch.local[axis]).value_or(1) % edit.local[axis] == 0;
    if (edit.pads && !divides) launch.global[axis] = rounded_up(launch.global[axis], extent);
    launch.local[axis] = extent;
  }
}

/// The likeliest first.
std::vector<Extents> usual_groups(const Device& device, std::size_t dimensions) {
  if (dimensions == 1) return {{256}, {64}, {128}};
  if (dimensions == 3) return {{32, 4, 2}, {8, 8, 4}};
  if (runs_on_host(device)) return {{64, 4}, {16, 16}};
  return {{32, 8}, {64, 4}, {16, 16}, {8, 8}};
}

bool divides_all(const Extents& group, const Extents& range) {
  return std::ranges::equal(range, group, [](auto all, auto own) { return all % own == 0; });
}

/// Gives a change the work-group, and whatever else that takes. False if it cannot have it.
bool set_group(const LaunchedKernel& kernel, const Extents& group, ProposedChange& change) {
  const auto holds_for_all = [&](Extents Dispatch::*range) {
    return std::ranges::all_of(kernel.dispatches, [&](const Dispatch& dispatch) {
      Extents extents = dispatch.*range;
      if (change.rewrite.launch.swaps_dimensions && extents.size() > 1)
        std::swap(extents[0], extents[1]);
      return divides_all(group, extents);
    });
  };
  change.launch.local = group;
  if (holds_for_all(&Dispatch::local)) return true;
  const bool fits = holds_for_all(&Dispatch::global);
  const bool has_other_sizes = kernel.job.size.has_n && !kernel.job.size.is_tied_to_data;
  change.launch.pads = kernel.may_pad && (has_other_sizes || !fits);
  if (change.launch.pads) {
    change.rewrite.conditions.emplace_back(
        "Where the range is rounded up, the kernel must leave the extra work-items idle.");
  } else if (has_other_sizes) {
    change.rewrite.conditions.push_back(
        fmt::format("The range must be a multiple of {}.", format_range(group)));
  }
  return change.launch.pads || fits;
}

}  // namespace

std::vector<ProposedChange> other_work_groups(const LaunchedKernel& kernel) {
  const Dispatch& first = kernel.dispatches.front();
  const Extents own = group_of(first);
  const bool looks_poor = items_in(own) < 64 || own.front() < 16;
  std::vector<ProposedChange> changes;
  for (const Extents& group : usual_groups(kernel.device, own.size())) {
    // A group that is far wider than the range would mostly hold idle work-items.
    const bool is_too_wide = !std::ranges::equal(
        group, first.global, [](auto extent, auto all) { return extent <= 2 * all; });
    if (group == first.local || is_too_wide || items_in(group) > kernel.device.max_work_group)
      continue;
    ProposedChange change{kernel.name,
                          {.kind = "work-group",
                           .change = "in work-groups of " + format_range(group),
                           .cures = {FindingCode::small_work_group}}};
    change.promise = (looks_poor ? 2 : 0.1) / (1.0 + static_cast<double>(changes.size()));
    if (set_group(kernel, group, change)) changes.push_back(change);
  }
  return changes;
}

std::optional<ProposedChange> with_unswapped_group(const LaunchedKernel& kernel,
                                                   ProposedChange swap) {
  const Extents& group = kernel.dispatches.front().local;
  if (group.size() < 2 || group[0] <= group[1] || !set_group(kernel, group, swap))
    return std::nullopt;
  swap.rewrite.change += ", in work-groups of " + format_range(group);
  return swap;
}

std::vector<ProposedChange> other_build_options(const std::string& kernel, const Program& program,
                                                bool may_relax_maths) {
  const auto has = [words = split(program.options, ' ')](const std::string& option) {
    return std::ranges::count(words, option) > 0;
  };
  std::vector<ProposedChange> changes;
  for (const std::string option : {"-cl-opt-disable", "-O0", "-g"}) {
    if (!has(option)) continue;
    changes.push_back({kernel,
                       {.kind = "build-options", .change = "without the build option " + option},
                       {.dropped_option = option}});
    changes.back().promise = 3;
  }
  const std::string relaxed = "-cl-fast-relaxed-math";
  if (has(relaxed) || !may_relax_maths) return changes;
  changes.push_back(
      {kernel,
       {.kind = "build-options",
        .change = "with the build option " + relaxed,
        .conditions = {"No value in any kernel of its source may be infinite or NaN."},
        .trades_accuracy = true,
        .cures = {FindingCode::expensive_maths}},
       {.added_option = relaxed}});
  changes.back().promise = 0.15;
  return changes;
}

void change_launch_text(const ProposedChange& change, LaunchText& launch) {
  const LaunchChange& of_rewrite = change.rewrite.launch;
  if (of_rewrite.swaps_dimensions) {
    if (launch.global.size() < 2) throw InputError("the launch has only one dimension");
    for (auto* range : {&launch.global, &launch.local, &launch.offset}) {
      if (!range->empty()) std::swap((*range)[0], (*range)[1]);
    }
  }
  if (of_rewrite.elements_per_item != 1) divide_range(of_rewrite.elements_per_item, launch);
  const LaunchEdit& edit = change.launch;
  if (!edit.local.empty()) regroup(edit, launch);
  if (edit.added_option.empty() && edit.dropped_option.empty()) return;
  std::vector<std::string> options = split(launch.options, ' ');
  options.push_back(edit.added_option);
  std::erase(options, edit.dropped_option);
  std::erase(options, "");
  launch.options = join(options, " ");
}

}  // namespace clcompare
