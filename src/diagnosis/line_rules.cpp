#include "diagnosis/line_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/alternatives.hpp"

namespace clcompare {
namespace {

/// A smaller gain lies within the error of the model.
constexpr double least_estimated_gain = 1.5;

/// The least share of the time of all kernels that a finding must have at stake.
constexpr double least_share_at_stake = 0.1;

/// A finding names the lines that have at least this share of what its worst line has.
constexpr double least_share_of_worst = 0.25;
constexpr std::size_t most_lines = 3;

/// A kernel, with its time by the model and, where there is one, by the clock.
struct WeighedKernel {
  InspectedKernel kernel;
  KernelCost cost;
  std::optional<double> measured_s;
  double launches_s = 0;  ///< the part of that which no change to the code would save

  double seconds() const { return measured_s.value_or(cost.seconds); }
};

/// What the kernel would take if the model's time fell to `mended_s`.
double time_after(const WeighedKernel& weighed, double mended_s) {
  if (!weighed.measured_s) return mended_s;
  const double running_s = *weighed.measured_s - weighed.launches_s;
  const double unexplained = running_s / weighed.cost.seconds;
  // Of the time that the model does not explain, some goes with the fault and some stays.
  const bool has_roofs = weighed.kernel.device.roofs.f32_flops_per_s.has_value();
  const double stays = has_roofs ? 0.6 : 1;
  return weighed.launches_s + std::min(running_s, mended_s * std::pow(unexplained, stays));
}

/// The indices of the lines that are most to blame, worst first, and all in one file.
std::vector<std::size_t> lines_to_blame(const LineRule& rule, const WeighedKernel& weighed,
                                        const Inspection& mended) {
  Inspection trial = weighed.kernel.inspection;
  std::vector<std::pair<double, std::size_t>> blames;
  for (std::size_t i = 0; i < trial.lines.size(); ++i) {
    if (rule.blame != nullptr) {
      blames.emplace_back(rule.blame(trial.lines[i]), i);
    } else if (weighed.cost.lines[i].seconds > 1e-3 * weighed.cost.seconds) {
      const InspectedLine own = std::exchange(trial.lines[i], mended.lines[i]);
      blames.emplace_back(weighed.cost.seconds - cost_of(weighed.kernel.device, trial).seconds, i);
      trial.lines[i] = own;
    }
  }
  std::ranges::stable_sort(blames, std::greater<>(), &std::pair<double, std::size_t>::first);
  std::vector<std::size_t> indices;
  for (const auto& [blame, index] : blames) {
    if (blame <= 0 || blame < least_share_of_worst * blames[0].first ||
        indices.size() == most_lines)
      break;
    if (trial.lines[index].file == trial.lines[blames[0].second].file) indices.push_back(index);
  }
  return indices;
}

Inspection with_fixes(const std::vector<const LineRule*>& rules, const InspectedKernel& kernel) {
  Inspection mended = kernel.inspection;
  for (const LineRule* rule : rules) {
    for (InspectedLine& line : mended.lines) rule->fix_counts(kernel, line);
  }
  return mended;
}

double model_s_after(const std::vector<const LineRule*>& rules, const InspectedKernel& kernel) {
  return cost_of(kernel.device, with_fixes(rules, kernel)).seconds;
}

struct Suspect {
  const LineRule* rule;
  double after_s;  ///< the kernel's time with this fix
  std::optional<double>
      together_s;  ///< where only the fixes of several suspects together gain much
};

std::vector<Suspect> suspects_in(const WeighedKernel& weighed, double all_kernels_s) {
  const InspectedKernel& kernel = weighed.kernel;
  std::vector<const LineRule*> rules(rule_lists().of_lines.begin(), rule_lists().of_lines.end());
  std::erase_if(rules, [&](const LineRule* rule) {
    return (runs_on_host(kernel.device) && !rule->holds_on_cpu) ||
           (weighed.measured_s && rule->yields_to_experiments);
  });
  if (weighed.cost.seconds <= 0) return {};
  const auto is_worth = [&](double mended_s, double gain) {
    const double after_s = time_after(weighed, mended_s);
    return weighed.cost.seconds >= gain * mended_s && weighed.seconds() >= gain * after_s &&
           weighed.seconds() - after_s >= least_share_at_stake * all_kernels_s;
  };
  std::vector<Suspect> suspects;
  for (const LineRule* rule : rules) {
    const double mended_s = model_s_after({rule}, kernel);
    if (is_worth(mended_s, least_estimated_gain))
      suspects.push_back({rule, time_after(weighed, mended_s)});
  }
  // Two faults that load different parts of the device hide each other.
  const double best_s = model_s_after(rules, kernel);
  if (!suspects.empty() || !is_worth(best_s, least_estimated_gain * least_estimated_gain))
    return suspects;
  for (const LineRule* rule : rules) {
    auto others = rules;
    std::erase(others, rule);
    if (model_s_after(others, kernel) < least_estimated_gain * best_s) continue;
    suspects.push_back(
        {rule, time_after(weighed, model_s_after({rule}, kernel)), time_after(weighed, best_s)});
  }
  return suspects;
}

std::vector<Finding> causes_in(const WeighedKernel& weighed, double all_kernels_s) {
  const Inspection& inspection = weighed.kernel.inspection;
  std::vector<Finding> causes;
  for (const auto& [rule, after_s, together_s] : suspects_in(weighed, all_kernels_s)) {
    const auto blamed = lines_to_blame(*rule, weighed, with_fixes({rule}, weighed.kernel));
    if (blamed.empty()) continue;
    const InspectedLine& worst = inspection.lines[blamed.front()];
    const auto [message, evidence, advice] = rule->explain(weighed.kernel, worst);
    Finding cause{.code = rule->code,
                  .message = message,
                  .evidence = evidence,
                  .advice = advice,
                  .estimated_gain = weighed.seconds() / after_s,
                  .kernel = inspection.kernel,
                  .file = worst.file,
                  .weight_s = weighed.seconds() - after_s,
                  .fault = rule->fault};
    for (const std::size_t index : blamed) cause.lines.push_back(inspection.lines[index].line);
    if (!rule->lies_in_lines) {
      cause.file.clear();
      cause.lines.clear();
    }
    if (together_s) {
      cause.evidence += fmt::format(
          " This fix gains little alone, and an estimated {} with the kernel's other fixes.",
          format_factor(weighed.seconds() / *together_s));
    }
    causes.push_back(cause);
  }
  return causes;
}

std::vector<WeighedKernel> weigh(const Device& device,
                                 const std::vector<const Inspection*>& kernels) {
  std::vector<WeighedKernel> all;
  all.reserve(kernels.size());
  for (const Inspection* inspection : kernels)
    all.push_back({{device, *inspection}, cost_of(device, *inspection)});
  return all;
}

double total_seconds(const std::vector<WeighedKernel>& all) {
  double sum_s = 0;
  for (const WeighedKernel& weighed : all) sum_s += weighed.seconds();
  return sum_s;
}

std::vector<WeighedKernel> weigh(const Examined& subject) {
  // A tiny job cannot fill a device, however good its kernel.
  if (is_too_small(subject.index, subject.measured)) return {};
  if (kernel_crosses_link(subject.device, subject.measured)) return {};
  auto all = weigh(subject.device, subject.index.inspections_of(subject.measured.key));
  const double modelled_s = total_seconds(all);
  const double launches_s = fixed_costs(subject.device, subject.measured).launches_s;
  for (WeighedKernel& weighed : all) {
    const double share = share_of_time(subject.measured, weighed.kernel.inspection.kernel)
                             .value_or(modelled_s > 0 ? weighed.cost.seconds / modelled_s : 0);
    weighed.measured_s = share * subject.kernel_s;
    weighed.launches_s = share * launches_s;
  }
  return all;
}

/// A rerun with the fix replaces the estimate.
void add_experiment(const Examined& subject, Finding& cause) {
  const auto tried = alternatives(subject, cause.code);
  if (tried.empty()) return;
  const std::string& change = tried.front().change;
  if (const auto best = best_of(subject, tried, &Case::kernel)) {
    cause.gain = best->gain;
    cause.weight_s = std::max(cause.weight_s, saved_s(subject, best->gain));
    cause.evidence += " " + describe_fall(*best);
    cause.advice += fmt::format(
        " The quickest way is to pass {} to clBuildProgram (`options` in the job file).", change);
  } else if (tried.front().outcome->status == Status::wrong) {
    cause.evidence += fmt::format(" With {} the output moves beyond the job's tolerance.", change);
  } else if (any_counts(subject, tried)) {
    cause.evidence += fmt::format(" The option {} alone gains little or nothing.", change);
  }
}

}  // namespace

ArrayUse worst_use(const InspectedLine& line, std::function<double(const ArrayUse&)> harm) {
  return *std::ranges::max_element(line.arrays, {}, std::move(harm));
}

double lanes_present(const Sample& sample) {
  const double items =
      std::accumulate(sample.local.begin(), sample.local.end(), 1.0, std::multiplies<>());
  return items / std::ceil(items / static_cast<double>(sample.lanes));
}

void pack_lanes(InspectedLine& line, double share) {
  Counts packed;
  add(packed, line.counts, share);
  line.counts = packed;
  for (ArrayUse& use : line.arrays) {
    // Full warps make fewer requests, but need as many bytes.
    Counts& counts = use.counts;
    counts.global_passes -= (1 - share) * std::min(counts.global_requests, counts.global_passes);
    counts.local_passes -= (1 - share) * std::min(counts.local_requests, counts.local_passes);
  }
}

std::string format_count(double count) {
  if (count >= 1e9) return format_number(count / 1e9) + " billion";
  if (count >= 1e6) return format_number(count / 1e6) + " million";
  if (count >= 1e4) return format_number(count / 1e3) + " thousand";
  return count >= 9.95 ? fmt::format("{:.0f}", count) : fmt::format("{:.2g}", count);
}

std::vector<Finding> causes_in_lines(const Examined& subject) {
  std::vector<Finding> causes;
  for (const Inspection* inspection : subject.index.inspections_of(subject.measured.key))
    std::ranges::move(faults_in(*inspection), std::back_inserter(causes));
  for (const WeighedKernel& weighed : weigh(subject)) {
    for (const Finding& cause : causes_in(weighed, subject.kernel_s))
      add_experiment(subject, causes.emplace_back(cause));
  }
  return causes;
}

void experiment_on_lines(const Examined& subject, Experimenter& experimenter) {
  if (!is_worth_rerunning(subject)) return;
  for (const WeighedKernel& weighed : weigh(subject)) {
    for (const Suspect& suspect : suspects_in(weighed, subject.kernel_s)) {
      const LineRule* rule = suspect.rule;
      if (rule->experiment == nullptr) continue;
      if (const auto build = rule->experiment(weighed.kernel.inspection))
        experimenter.attempt(rule->code, *build);
    }
  }
}

std::vector<Finding> causes_in_lines(const Device& device,
                                     const std::vector<const Inspection*>& kernels) {
  std::vector<Finding> causes;
  const auto all = weigh(device, kernels);
  for (const WeighedKernel& weighed : all) {
    std::ranges::move(faults_in(weighed.kernel.inspection), std::back_inserter(causes));
    std::ranges::move(causes_in(weighed, total_seconds(all)), std::back_inserter(causes));
  }
  std::ranges::stable_sort(causes, std::greater<>(), &Finding::weight_s);
  return causes;
}

}  // namespace clcompare
