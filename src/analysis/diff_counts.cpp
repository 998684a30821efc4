#include "analysis/diff_counts.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/kernel_cost.hpp"

namespace clcompare {
namespace {

/// A warp issues an instruction that needs the one before about this often, however wide the GPU.
constexpr double serial_instruction_s = 2.5e-9;

/// A launch takes at least this long, which hides the path of a short kernel.
constexpr double cost_of_launch_s = 5e-6;

auto job_of(const Inspection& inspection) {
  const CaseKey& key = inspection.key;
  return std::tuple(key.workload, key.variant, key.size, key.precision);
}

auto identity_of(const Inspection& inspection) {
  return std::pair(job_of(inspection), inspection.kernel);
}

bool uses_array(const Inspection& inspection, const std::string& array) {
  return std::ranges::any_of(inspection.lines, [&](const InspectedLine& line) {
    return std::ranges::count(line.arrays, array, &ArrayUse::array) > 0;
  });
}

/// Lines move with every edit, so faults are told apart only by their kind and their array. An
/// array that is gone may be the one that has come, under a new name.
const KernelFault* new_fault(const Inspection* before, const Inspection& after) {
  for (auto place = after.faults.rbegin(); place != after.faults.rend(); ++place) {
    const KernelFault& fault = *place;
    const auto is_same = [&](const KernelFault& other) {
      return other.kind == fault.kind && other.array == fault.array;
    };
    const auto was_renamed = [&](const KernelFault& other) {
      return other.kind == fault.kind && uses_array(*before, other.array) &&
             !uses_array(after, other.array) && uses_array(after, fault.array) &&
             !uses_array(*before, fault.array);
    };
    const auto known = before == nullptr ? 0
                                         : std::ranges::count_if(before->faults, is_same) +
                                               std::ranges::count_if(before->faults, was_renamed);
    if (std::ranges::count_if(after.faults, is_same) > known) return &fault;
  }
  return nullptr;
}

/// A kernel's time by the model, which spreads all work evenly over the GPU, and the time for which
/// a launch's slowest warp keeps the GPU waiting beyond that.
struct CountedTime {
  double spread_s = 0;
  double waiting_s = 0;
  double launches_s = 0;

  double whole_s() const { return spread_s + waiting_s + launches_s; }
};

CountedTime counted_time(const Device& device, const Inspection& inspection) {
  const double spread_s = cost_of(device, inspection).busy_s;
  const double launches_s = cost_of_launch_s * static_cast<double>(inspection.sample.of_launches);
  const double serial_s = serial_instruction_s * inspection.sample.serial_instructions;
  return {spread_s, std::max(0.0, serial_s - spread_s - launches_s), launches_s};
}

bool is_beyond(double ratio, double threshold) {
  return ratio > 1 + threshold || ratio * (1 + threshold) < 1;
}

/// The wait decides where it changes the time much. Elsewhere the work does, so that a small job
/// shows what a large one would feel.
double ratio_of(const CountedTime& before, const CountedTime& after, double threshold) {
  const double with_wait = after.whole_s() / before.whole_s();
  if (before.waiting_s + after.waiting_s > 0 && is_beyond(with_wait, threshold)) return with_wait;
  return before.spread_s > 0 ? after.spread_s / before.spread_s : with_wait;
}

std::string describe_growth(const CountChange& change, const Inspection& after,
                            const KernelCost& cost) {
  const InspectedLine& line =
      after
          .lines[std::ranges::max_element(cost.lines, {}, &LineCost::seconds) - cost.lines.begin()];
  return fmt::format("its costliest line is now {}:{}{}", line.file, line.line,
                     describe_risen_counts(change));
}

void compare_counts(const Device& device, const Inspection& before, const Inspection& after,
                    double threshold, Change& change) {
  const CountedTime old_time = counted_time(device, before);
  CountedTime new_time = counted_time(device, after);
  if (!before.search) new_time.waiting_s = 0;  // The first release did not count it.
  const double ratio = ratio_of(old_time, new_time, threshold);
  change.counts = {ratio, total_counts(before), total_counts(after)};
  if (ratio > 1 + threshold) {
    change.verdict = ChangeVerdict::slower;
    change.reason = describe_growth(*change.counts, after, cost_of(device, after));
    if (new_time.waiting_s > old_time.waiting_s)
      change.reason = fmt::format(
          "its slowest work-items run {:.0f} instructions where they ran {:.0f}, and {}",
          after.sample.serial_instructions, before.sample.serial_instructions, change.reason);
  } else if (after.sample.unreached_loops > before.sample.unreached_loops) {
    change.verdict = ChangeVerdict::inconclusive;
    change.lost_its_time = true;
    change.reason = "it has a new loop that the sample never entered, and other work-items might";
  } else if (is_beyond(ratio, threshold)) {
    change.verdict = ChangeVerdict::faster;
  }
}

struct JobTime {
  CountedTime sum;
  bool is_whole = true;
};

JobTime time_of_job(const Device& device, const Result& result, const Inspection& member) {
  JobTime job;
  for (const Inspection& inspection : result.inspections) {
    if (job_of(inspection) != job_of(member)) continue;
    const CountedTime time = counted_time(device, inspection);
    for (const auto part :
         {&CountedTime::spread_s, &CountedTime::waiting_s, &CountedTime::launches_s})
      job.sum.*part += time.*part;
    job.is_whole = job.is_whole && is_whole(inspection);
  }
  return job;
}

/// A kernel that is new to a job has nothing to be compared with, so it answers for the job's sum.
void judge_addition(const JobTime& before, const JobTime& after, const Result& new_result,
                    const Inspection& added, double threshold, Change& change) {
  if (!before.is_whole || !after.is_whole) {
    change.verdict = ChangeVerdict::inconclusive;
    change.lost_its_time = true;
    change.reason = fmt::format("it is new, and not all of its {}'s work could be counted",
                                new_result.trace ? "program" : "job");
    return;
  }
  change.counts = {ratio_of(before.sum, after.sum, threshold), {}, total_counts(added)};
  change.reason = fmt::format("it is new, and the figure is that of all the kernels of its {}",
                              new_result.trace ? "program" : "job");
  if (change.counts->ratio > 1 + threshold) change.verdict = ChangeVerdict::slower;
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
    for (const std::int64_t line : fault->lines) change.places.push_back({line, fault->file});
  }
  return change;
}

}  // namespace

std::string describe_risen_counts(const CountChange& change) {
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
  return parts.empty() ? "" : ". These counts rose: " + join(parts);
}

std::vector<Change> diff_counts(const Result& old_result, const Result& new_result,
                                double threshold) {
  const ResultIndex old_index(old_result);
  const ResultIndex new_index(new_result);
  std::map<decltype(identity_of({})), const Inspection*> unmatched;
  for (const Inspection& before : old_result.inspections) unmatched[identity_of(before)] = &before;
  std::map<CaseKey, std::pair<JobTime, JobTime>> job_times;
  std::vector<Change> changes;
  for (const Inspection& after : new_result.inspections) {
    const auto match = unmatched.extract(identity_of(after));
    const Device& device = new_index.device(after.key.device);
    Change& change =
        changes.emplace_back(change_of(device, match ? match.mapped() : nullptr, after, threshold));
    if (change.verdict != ChangeVerdict::added ||
        std::ranges::count(old_result.inspections, job_of(after), job_of) == 0)
      continue;
    const auto [times, is_new] = job_times.try_emplace(after.key);
    if (is_new)
      times->second = {time_of_job(device, old_result, after),
                       time_of_job(device, new_result, after)};
    judge_addition(times->second.first, times->second.second, new_result, after, threshold, change);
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
