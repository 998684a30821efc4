#include "clcompare/plan/edits.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/edit_verdict.hpp"
#include "clcompare/job/data.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/plan/sizes.hpp"
#include "plan/bench/requests.hpp"
#include "plan/bench/tuner.hpp"
#include "plan/compare/measured.hpp"
#include "plan/run/sweep.hpp"

namespace clcompare {
namespace {

/// Each version's own case is there for its checks. The pairs give the times that count.
constexpr SamplingRule passing_rule{
    .warm_up_s = 0, .budget_s = 0.01, .ceiling_s = 0.1, .max_samples = 20};

Task task_of(const ComparePlan& plan, const Version& version, std::int64_t size) {
  const auto& precisions = version.job.precisions;
  return {.variant = version.variant,
          .size = version.job.size.has_n ? size : 1,
          .precision = std::ranges::count(precisions, plan.precision) > 0 ? plan.precision
                                                                          : precisions.front(),
          .rule = passing_rule,
          .search = plan.tune ? Search::fastest : Search::first,
          .local = plan.local};
}

/// "float y[4096]", in the order of their names.
std::string describe_outputs(const Instance& instance) {
  std::map<std::string, std::string> outputs;
  for (const Buffer& buffer : instance.buffers) {
    if (is_read_back(buffer))
      outputs[buffer.name] =
          fmt::format("{} {}[{}]", name_of(buffer.type), buffer.name, buffer.count);
  }
  std::string text;
  for (const auto& [name, output] : outputs) text += (text.empty() ? "" : ", ") + output;
  return text.empty() ? "none" : text;
}

/// A copy of a job has copies of its files, so those are compared by what they hold.
bool is_filled_alike(const Buffer& a, const Buffer& b) {
  if (!a.fill || a.count != b.count) return false;
  if (a.fill == b.fill) return true;
  if (a.fill->kind != FillKind::file && b.fill->kind != FillKind::file) return false;
  const auto contents_of = [](const Buffer& buffer) {
    std::string contents(size_bytes(buffer), '\0');
    fill_buffer(buffer, std::as_writable_bytes(std::span(contents)));
    return contents;
  };
  return contents_of(a) == contents_of(b);
}

bool has_inputs_of(const Instance& a, const Instance& b) {
  return std::ranges::all_of(b.buffers, [&](const Buffer& buffer) {
    if (!buffer.fill || !buffer.shared) return true;
    const auto own = std::ranges::find(a.buffers, buffer.name, &Buffer::name);
    return own != a.buffers.end() && is_filled_alike(*own, buffer);
  });
}

PairRule pair_rule(const ComparePlan& plan, const Device& device) {
  PairRule rule{.tightness = smallest_edit_effect(device) / 2};
  if (plan.quick) rule.budget_s = 0.5;
  return rule;
}

std::string describe_failure(const Measured& side) {
  return fmt::format("{} has the status `{}`: {}", side.version.label, name_of(side.outcome.status),
                     side.outcome.reason);
}

std::string outputs_of(const Measured& side) {
  return describe_outputs(instantiate(side.version.job, side.request.choice));
}

}  // namespace

/// An edit keeps A's candidate if it can run with it. Tuned apart, two copies of one kernel could
/// end with different candidates, and the luck of the tuning would pass for the edit's effect.
Measured measure_version(const ComparePlan& plan, const Version& version, const Device& device,
                         std::int64_t size, Bench& bench, const Measured* a, bool may_retune) {
  Task task = task_of(plan, version, size);
  if (a != nullptr && a->version.variant == version.variant && is_timed(a->outcome))
    task.tuning = a->outcome.tuning;
  Case outcome = bench.measure(version.job, device, task);
  if (may_retune && task.tuning && outcome.status == Status::unsupported) {
    task.tuning.reset();
    outcome = bench.measure(version.job, device, task);
  }
  const std::size_t candidate = candidate_with(version.job, task, outcome.tuning).value_or(0);
  outcome.key.workload = plan.versions.front().job.name;
  outcome.key.variant = version.label;
  outcome.key.size = size;
  return {version, std::move(outcome), trial_request(version.job, device, task, candidate)};
}

EditComparison compare_pair(const ComparePlan& plan, Workers& workers, const Device& device,
                            const Measured& a, Measured& b) {
  const CaseKey& key = a.outcome.key;
  EditComparison comparison{key.device, key.workload, key.size, a.version.label, b.version.label};
  comparison.has_fixed_size = !a.version.job.size.has_n || a.version.job.size.is_tied_to_data;
  for (const Measured* side : {&a, &std::as_const(b)}) {
    const Status status = side->outcome.status;
    if (status == Status::ok || status == Status::wrong) continue;
    comparison.reason = describe_failure(*side);
    return comparison;
  }
  if (outputs_of(a) != outputs_of(b)) {
    comparison.reason = "the candidates that were chosen have outputs of other lengths";
    return comparison;
  }
  // Two results that each lie within the tolerance of one reference can be twice as far apart.
  const bool share_reference = a.outcome.check == Check::verified &&
                               b.outcome.check == Check::verified &&
                               a.version.job.locator == b.version.job.locator;
  const PairRequest request{a.request, b.request, pair_rule(plan, device),
                            is_timed(a.outcome) && is_timed(b.outcome), !share_reference};
  const PairOutcome outcome = workers.run_pair(device.id, request);
  if (outcome.a_varies) {
    comparison.verdict = EditVerdict::not_comparable;
    comparison.reason = fmt::format("between two runs of {}, {}", a.version.label, outcome.reason);
    if (is_timed(b.outcome)) record_failure(b.outcome, Status::skipped, comparison.reason);
    return comparison;
  }
  comparison.largest_difference = outcome.largest_difference;

  if (!request.are_valid) {
    const bool is_b_wrong = !is_timed(b.outcome);
    const bool are_both_wrong = is_b_wrong && !is_timed(a.outcome);
    // A fault that both share also ends the pair as `wrong`, but shows no difference.
    if (!are_both_wrong || (outcome.status == Status::wrong && outcome.largest_difference > 0.0))
      comparison.verdict = EditVerdict::different_output;
    comparison.reason = is_timed(a.outcome) ? "" : describe_failure(a);
    if (is_b_wrong) comparison.reason += (are_both_wrong ? "; and " : "") + describe_failure(b);
  } else if (!outcome.weakness.empty()) {
    comparison.reason = "a match would prove nothing. " + outcome.weakness;
  } else if (outcome.status == Status::ok) {
    const MedianInterval speedup = speedup_of(outcome.times);
    comparison.verdict = judge_edit(device, speedup);
    comparison.speedup = speedup.median;
    comparison.low = speedup.low;
    comparison.high = speedup.high;
    comparison.a_s = median(outcome.times.a_s);
    comparison.b_s = median(outcome.times.b_s);
    comparison.pairs = std::ssize(outcome.times.a_s);
    comparison.wait_s = outcome.times.wait_s;
  } else {
    if (outcome.status == Status::wrong) comparison.verdict = EditVerdict::different_output;
    comparison.reason = outcome.reason;
    record_failure(b.outcome, outcome.status,
                   fmt::format("against {}, {}", a.version.label, outcome.reason));
  }
  return comparison;
}

std::vector<std::string> check_compare_plan(const ComparePlan& plan) {
  std::set<std::string> warnings;
  for (const std::int64_t size : plan.sizes) {
    const auto instance_of = [&](const Version& version) {
      const Task task = task_of(plan, version, size);
      if (const auto problem = outside_limits(version.job, task.size))
        throw InputError("every version runs at the same size, but " + *problem);
      return instantiate(version.job, choice_for(task));
    };
    const Version& first = plan.versions.front();
    const Instance a = instance_of(first);
    for (const Version& version : plan.versions) {
      const Instance b = instance_of(version);
      if (describe_outputs(a) != describe_outputs(b)) {
        throw InputError(fmt::format(
            "the outputs cannot be compared: {} has {}, and {} has {}. Give them the same names, "
            "types and counts",
            first.label, describe_outputs(a), version.label, describe_outputs(b)));
      }
      if (has_inputs_of(a, b)) continue;
      warnings.insert(
          fmt::format("{} does not have the inputs of {}: a buffer's name, count or fill differs",
                      version.label, first.label));
    }
  }
  return {warnings.begin(), warnings.end()};
}

void compare_versions(const ComparePlan& plan, Workers& workers, Bench& bench, Result& result,
                      const Observer& observer) {
  const double steps = result.devices.size() * plan.sizes.size() * plan.versions.size();
  const std::vector<Device> devices = result.devices;  // A failed reference adds `native`.
  for (const Device& device : devices) {
    for (const std::int64_t size : plan.sizes) {
      const auto measure = [&](const Version& version, const Measured* a) {
        observer.progress(result.cases.size() / steps, version.label + " on " + device.id);
        Measured measured = measure_version(plan, version, device, size, bench, a);
        add_failed_reference(bench, result);
        return measured;
      };
      const Measured a = measure(plan.versions.front(), nullptr);
      for (const Version& version : std::span(plan.versions).subspan(1)) {
        Measured b = measure(version, &a);
        result.comparisons.push_back(compare_pair(plan, workers, device, a, b));
        if (&version == &plan.versions[1]) result.cases.push_back(a.outcome);
        result.cases.push_back(b.outcome);
        observer.changed();
      }
    }
  }
}

}  // namespace clcompare
