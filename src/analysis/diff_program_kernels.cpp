#include "analysis/diff_program_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "analysis/diff_counts.hpp"
#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/analysis/sites.hpp"

namespace clcompare {
namespace {

const Inspection* kernel_named(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.inspections, name, &Inspection::kernel);
  return found == result.inspections.end() ? nullptr : &*found;
}

std::vector<const Inspection*> kernels_only_in(const Result& result, const Result& other) {
  std::vector<const Inspection*> kernels;
  for (const Inspection& kernel : result.inspections) {
    if (kernel_named(other, kernel.kernel) == nullptr) kernels.push_back(&kernel);
  }
  return kernels;
}

/// The new name for each old one.
std::map<std::string, std::string> renamed_kernels(const Result& old_result,
                                                   const Result& new_result, double threshold) {
  const ResultIndex index(new_result);
  auto gone = kernels_only_in(old_result, new_result);
  const auto come = kernels_only_in(new_result, old_result);
  const bool is_only_pair = gone.size() == 1 && come.size() == 1;
  std::map<std::string, std::string> names;
  if (come.empty()) return names;
  const Device& device = index.device(come.front()->key.device);
  std::map<const Inspection*, double> costs_s;
  for (const auto& kernels : {gone, come}) {
    constexpr double least_s = 1e-12;  // A kernel that could not be counted costs nothing.
    for (const Inspection* kernel : kernels)
      costs_s[kernel] = std::max(least_s, cost_of(device, *kernel).seconds);
  }
  for (const Inspection* after : come) {
    const auto distance_to = [&](const Inspection* before) {
      if (before->sample.of_launches != after->sample.of_launches) return HUGE_VAL;
      return std::abs(std::log(costs_s.at(after) / costs_s.at(before)));
    };
    const auto nearest = std::ranges::min_element(gone, {}, distance_to);
    if (nearest == gone.end()) break;
    const double distance = distance_to(*nearest);
    if (is_only_pair ? std::isinf(distance) : distance > std::log1p(threshold)) continue;
    names[(*nearest)->kernel] = after->kernel;
    gone.erase(nearest);
  }
  return names;
}

/// One for each of its lines with a cost.
std::vector<std::string_view> texts_of_lines(const Inspection& kernel) {
  std::map<std::pair<std::string_view, std::int64_t>, std::string_view> by_place;
  for (const SourceLine& source : kernel.source)
    by_place[{source.file, source.line}] = trim(source.text);
  std::vector<std::string_view> texts;
  texts.reserve(kernel.lines.size());
  for (const InspectedLine& line : kernel.lines) texts.push_back(by_place[{line.file, line.line}]);
  return texts;
}

/// Lines move with every edit, so a line's old cost is that of the lines with its text. One that
/// was edited has gained all that it costs, less what the costliest line that is gone did.
std::size_t line_that_gained_most(const Inspection& before, const Inspection& after,
                                  const Device& device) {
  const auto seconds_by_text = [&](const Inspection& kernel) {
    const KernelCost cost = cost_of(device, kernel);
    const auto texts = texts_of_lines(kernel);
    std::map<std::string_view, double> seconds;
    for (std::size_t i = 0; i < texts.size(); ++i) seconds[texts[i]] += cost.lines[i].seconds;
    return seconds;
  };
  const auto old_s = seconds_by_text(before);
  const auto new_s = seconds_by_text(after);
  double gone_s = 0;
  for (const auto& [text, seconds] : old_s) {
    if (!new_s.contains(text)) gone_s = std::max(gone_s, seconds);
  }
  const auto gain_of = [&](std::string_view text) {
    return new_s.at(text) - (old_s.contains(text) ? old_s.at(text) : gone_s);
  };
  const auto texts = texts_of_lines(after);
  return std::ranges::max_element(texts, {}, gain_of) - texts.begin();
}

double work_items_in(const Sample& sample) {
  return std::accumulate(sample.local.begin(), sample.local.end(),
                         static_cast<double>(sample.of_groups), std::multiplies<>());
}

void explain_slower_kernel(const Inspection& before, const Inspection& after, const Device& device,
                           double threshold, Change& change) {
  const CountChange& counts = change.counts.value();
  const double old_items = work_items_in(before.sample);
  const double new_items = work_items_in(after.sample);
  if (counts.ratio * old_items <= (1 + threshold) * new_items) {
    change.reason = fmt::format(
        "a work-item costs no more, but its launches have {:.0f} of them where they had {:.0f}",
        new_items, old_items);
    return;
  }
  if (after.lines.empty()) return;
  const std::size_t place = line_that_gained_most(before, after, device);
  const InspectedLine& line = after.lines[place];
  change.places = {{line.line, line.file}};
  change.reason = fmt::format(
      "{} has gained most, and its time goes to {}{}", describe_place(change.places.front()),
      describe_cost(line, cost_of(device, after).lines[place]), describe_risen_counts(counts));
}

}  // namespace

Result with_new_names(Result old_result, const Result& new_result, double threshold) {
  const auto names = renamed_kernels(old_result, new_result, threshold);
  const auto rename = [&](std::string& name) {
    if (names.contains(name)) name = names.at(name);
  };
  for (Inspection& inspection : old_result.inspections) {
    rename(inspection.kernel);
    inspection.key.workload = new_result.trace.value().program;
  }
  for (TracedKernel& kernel : old_result.trace.value().kernels) rename(kernel.name);
  return old_result;
}

std::vector<Change> diff_program_kernels(const Result& old_result, const Result& new_result,
                                         double threshold) {
  const ResultIndex index(new_result);
  std::vector<Change> changes = diff_counts(old_result, new_result, threshold);
  for (Change& change : changes) {
    change.part = "kernel";
    const Inspection* before = kernel_named(old_result, change.kernel);
    const Inspection* after = kernel_named(new_result, change.kernel);
    // A program that needs a kernel no more has lost nothing.
    if (after == nullptr) change.lost_its_time = false;
    if (change.verdict == ChangeVerdict::slower && before != nullptr && after != nullptr) {
      explain_slower_kernel(*before, *after, index.device(after->key.device), threshold, change);
    } else if (!change.places.empty()) {
      change.reason += " See " + describe_place(change.places.front()) + ".";
    }
  }
  return changes;
}

}  // namespace clcompare
