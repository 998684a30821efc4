#include "analysis/diff_counts.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"

namespace clcompare {
namespace {

auto identity_of(const Inspection& inspection) {
  const CaseKey& key = inspection.key;
  return std::tuple(key.workload, key.variant, key.size, key.precision, inspection.kernel);
}

/// Lines move with every edit, so a fault is known by its kind and its array.
const KernelFault* new_fault(const Inspection* before, const Inspection& after) {
  for (const KernelFault& fault : after.faults) {
    const auto is_same = [&](const KernelFault& old) {
      return old.kind == fault.kind && old.array == fault.array;
    };
    if (before == nullptr || std::ranges::none_of(before->faults, is_same)) return &fault;
  }
  return nullptr;
}

std::string describe_growth(const CountChange& change, const Inspection& after,
                            const KernelCost& cost) {
  constexpr std::size_t most_named = 3;
  std::multimap<double, std::string, std::greater<>> grown;
  for (const auto& [field, key] : count_kinds) {
    const double before = change.before.*field;
    const double now = change.after.*field;
    if (now > 1.05 * before)
      grown.emplace(now / std::max(before, 1.0),
                    fmt::format("`{}` from {:.0f} to {:.0f}", key, before, now));
  }
  std::vector<std::string> parts;
  for (const auto& [factor, text] : grown) {
    if (parts.size() < most_named) parts.push_back(text);
  }
  const InspectedLine& line =
      after
          .lines[std::ranges::max_element(cost.lines, {}, &LineCost::seconds) - cost.lines.begin()];
  return fmt::format("its costliest line is now {}:{}{}{}", line.file, line.line,
                     parts.empty() ? "" : ". These counts rose: ", join(parts));
}

void compare_counts(const Device& device, const Inspection& before, const Inspection& after,
                    double threshold, Change& change) {
  const KernelCost cost = cost_of(device, after);
  const double before_s = cost_of(device, before).seconds;
  const double ratio = before_s > 0 ? cost.seconds / before_s : 1;
  change.counts = {ratio, total_counts(before), total_counts(after)};
  if (ratio * (1 + threshold) < 1) change.verdict = ChangeVerdict::faster;
  if (ratio <= 1 + threshold) return;
  change.verdict = ChangeVerdict::slower;
  change.reason = describe_growth(*change.counts, after, cost);
}

Change change_of(const Device& device, const Inspection* before, const Inspection& after,
                 double threshold) {
  Change change{
      .key = after.key, .device_name = device.name, .has_n = after.has_n, .kernel = after.kernel};
  const bool was_whole = before != nullptr && is_whole(*before);
  if (was_whole && is_whole(after)) {
    compare_counts(device, *before, after, threshold, change);
  } else {
    change.verdict = before == nullptr ? ChangeVerdict::added : ChangeVerdict::inconclusive;
    change.reason =
        describe_doubt(is_whole(after) && before != nullptr ? *before : after).value_or("");
    change.lost_its_time = was_whole;
    if (was_whole && !after.sample.lacks_data) change.verdict = ChangeVerdict::broken;
  }
  if (const KernelFault* fault = new_fault(before, after)) {
    change.verdict = ChangeVerdict::broken;
    change.reason = fmt::format("{} in {}. {}", name_of(fault->kind), fault->file, fault->example);
  }
  return change;
}

}  // namespace

std::vector<Change> diff_counts(const Result& old_result, const Result& new_result,
                                double threshold) {
  const ResultIndex old_index(old_result);
  const ResultIndex new_index(new_result);
  std::map<decltype(identity_of({})), const Inspection*> unmatched;
  for (const Inspection& before : old_result.inspections) unmatched[identity_of(before)] = &before;
  std::vector<Change> changes;
  for (const Inspection& after : new_result.inspections) {
    const auto match = unmatched.extract(identity_of(after));
    changes.push_back(change_of(new_index.device(after.key.device),
                                match ? match.mapped() : nullptr, after, threshold));
  }
  for (const auto& [identity, before] : unmatched) {
    changes.push_back({.key = before->key,
                       .device_name = old_index.device(before->key.device).name,
                       .verdict = ChangeVerdict::missing,
                       .has_n = before->has_n,
                       .lost_its_time = is_whole(*before),
                       .kernel = before->kernel});
  }
  std::ranges::stable_sort(changes, {}, &Change::verdict);
  return changes;
}

}  // namespace clcompare
