#include "diagnosis/line_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/alternatives.hpp"

namespace clcompare {
namespace {

/// A kernel's likeliest cause is named from this gain on, on a GPU.
constexpr double least_gain_of_likeliest = 1.3;

/// A finding names the lines that have at least this share of what its worst line has.
constexpr double least_share_of_worst = 0.25;
constexpr std::size_t most_lines = 3;

double model_s_of(const WeighedKernel& weighed, const Inspection& changed) {
  return weighed.model(weighed.kernel.device, changed).seconds;
}

/// The indices of the lines that are most to blame, worst first, and all in one file.
std::vector<std::size_t> lines_to_blame(const LineRule& rule, const WeighedKernel& weighed,
                                        const Inspection& mended) {
  Inspection trial = weighed.kernel.inspection;
  std::vector<std::pair<double, std::size_t>> blames;
  for (std::size_t i = 0; i < trial.lines.size(); ++i) {
    if (rule.blame != nullptr) {
      blames.emplace_back(rule.blame(trial.lines[i]), i);
    } else if (rule.fix_counts == nullptr || !rule.lies_in_lines) {
      blames.emplace_back(weighed.cost.lines[i].seconds, i);
    } else if (weighed.cost.lines[i].seconds > 1e-3 * weighed.cost.seconds) {
      const InspectedLine own = std::exchange(trial.lines[i], mended.lines[i]);
      blames.emplace_back(weighed.cost.seconds - model_s_of(weighed, trial), i);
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

using LineRules = std::vector<const LineRule*>;

Inspection with_fixes(const LineRules& rules, const InspectedKernel& kernel) {
  Inspection mended = kernel.inspection;
  for (const LineRule* rule : rules) {
    if (rule->fix_launch != nullptr) rule->fix_launch(kernel, mended.sample);
    if (rule->fix_counts == nullptr) continue;
    for (InspectedLine& line : mended.lines) rule->fix_counts(kernel, line);
  }
  return mended;
}

double model_s_after(const LineRules& rules, const WeighedKernel& weighed) {
  return model_s_of(weighed, with_fixes(rules, weighed.kernel));
}

/// `timed` is null for a kernel that no device has run.
LineRules rules_for(const InspectedKernel& kernel, const Examined* timed) {
  LineRules rules = rule_lists().of_lines;
  std::erase_if(rules, [&](const LineRule* rule) {
    if (runs_on_host(kernel.device) && !rule->holds_on_cpu) return true;
    return timed != nullptr && rule->yields_to_experiment != nullptr &&
           rule->yields_to_experiment(kernel.inspection) &&
           any_counts(*timed, alternatives(*timed, rule->code));
  });
  return rules;
}

struct Suspect {
  const LineRule* rule;
  double mended_s;                   ///< the model's time with this fix
  std::optional<double> together_s;  ///< where only the fixes of several suspects gain much
};

double weight_of(const KernelTimes& times, const Suspect& suspect) {
  const double left = time_after(times, suspect.mended_s) / times.seconds();
  return times.seconds() * (1 - std::pow(left, suspect.rule->ease));
}

/// Two faults that load different parts of the device hide each other.
std::vector<Suspect> hidden_suspects(const WeighedKernel& weighed, const std::vector<Suspect>& all,
                                     double all_kernels_s) {
  std::vector<Suspect> best;
  double best_s = HUGE_VAL;
  for (const Suspect& one : all) {
    for (const Suspect& other : std::span(all.data(), &one)) {
      const double together_s = model_s_after({other.rule, one.rule}, weighed);
      if (together_s >= best_s ||
          least_estimated_gain * together_s > std::min(one.mended_s, other.mended_s))
        continue;
      best_s = together_s;
      best = {{other.rule, other.mended_s, best_s}, {one.rule, one.mended_s, best_s}};
    }
  }
  if (best.empty() || !is_worth_mending(weighed.times, best_s,
                                        least_estimated_gain * least_estimated_gain, all_kernels_s))
    return {};
  return best;
}

std::vector<Suspect> suspects_in(const WeighedKernel& weighed, const Examined* timed,
                                 double all_kernels_s) {
  if (weighed.cost.seconds <= 0) return {};
  std::vector<Suspect> all;
  for (const LineRule* rule : rules_for(weighed.kernel, timed)) {
    const double mended_s = model_s_after({rule}, weighed);
    if (mended_s < weighed.cost.seconds) all.push_back({rule, mended_s});
  }
  std::vector<Suspect> suspects = all;
  std::erase_if(suspects, [&](const Suspect& one) {
    return !is_worth_mending(weighed.times, one.mended_s, least_estimated_gain, all_kernels_s);
  });
  if (suspects.empty()) suspects = hidden_suspects(weighed, all, all_kernels_s);
  if (all.empty() || runs_on_host(weighed.kernel.device)) return suspects;
  const Suspect likeliest =
      std::ranges::max(all, {}, [&](const Suspect& one) { return weight_of(weighed.times, one); });
  if (std::ranges::count(suspects, likeliest.rule, &Suspect::rule) == 0 &&
      is_worth_mending(weighed.times, likeliest.mended_s, least_gain_of_likeliest, all_kernels_s))
    suspects.push_back(likeliest);
  return suspects;
}

std::vector<Finding> causes_in(const WeighedKernel& weighed, const Examined* timed,
                               double all_kernels_s) {
  const Inspection& inspection = weighed.kernel.inspection;
  std::vector<Finding> causes;
  for (const auto& [rule, mended_s, together_s] : suspects_in(weighed, timed, all_kernels_s)) {
    const auto blamed = lines_to_blame(*rule, weighed, with_fixes({rule}, weighed.kernel));
    if (blamed.empty()) continue;
    const InspectedLine& worst = inspection.lines[blamed.front()];
    const Explanation text = rule->explain(weighed.kernel, worst);
    Finding cause{.code = rule->code,
                  .message = text.message,
                  .evidence = text.evidence,
                  .advice = text.advice,
                  .kernel = inspection.kernel,
                  .fault = rule->fault};
    if (rule->lies_in_lines) {
      cause.file = worst.file;
      for (const std::size_t index : blamed) cause.lines.push_back(inspection.lines[index].line);
    }
    add_estimate(weighed.times, mended_s, text.most_gain, cause);
    cause.weight_s = weight_of(weighed.times, {rule, mended_s});
    if (together_s && cause.estimated_gain) {
      cause.evidence += fmt::format(
          " This fix gains little alone, and an estimated {} with the kernel's other fixes.",
          format_factor(weighed.times.seconds() / time_after(weighed.times, *together_s)));
    }
    causes.push_back(cause);
  }
  return causes;
}

void add_causes_between(const std::vector<WeighedKernel>& kernels, std::vector<Finding>& causes) {
  for (const JobRule* rule : rule_lists().of_jobs) {
    if (const auto cause = rule->conclude(kernels)) causes.push_back(*cause);
  }
}

std::vector<WeighedKernel> kernels_to_blame(const Examined& subject) {
  // A tiny job cannot fill a device, however good its kernel.
  if (is_too_small(subject.index, subject.measured)) return {};
  if (kernel_crosses_link(subject.device, subject.measured)) return {};
  return weigh(subject.device, subject.measured,
               subject.index.inspections_of(subject.measured.key));
}

/// A rerun with the fix replaces the estimate.
void add_experiment(const Examined& subject, Finding& cause) {
  const auto is_own = [&](const LineRule* rule) {
    return cause.code == rule->code && rule->experiment != nullptr;
  };
  const auto tried = alternatives(subject, cause.code);
  if (tried.empty() || std::ranges::none_of(rule_lists().of_lines, is_own)) return;
  const std::string& change = tried.front().change;
  if (const auto best = best_of(subject, tried, &Case::kernel)) {
    cause.gain = best->gain;
    cause.weight_s = std::max(cause.weight_s, saved_s(subject, best->gain));
    cause.seconds = std::max(cause.seconds.value_or(0), saved_s(subject, best->gain));
    cause.evidence += " " + describe_fall(*best);
    cause.advice += fmt::format(
        " The quickest way is to pass {} to clBuildProgram (`options` in the job file), if no "
        "value in its source is ever infinite or NaN.",
        change);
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
  const auto pack = [&](Counts& counts) { add(counts, Counts(counts), share - 1); };
  pack(line.counts);
  for (FunctionUse& call : line.calls) {
    call.calls *= share;
    pack(call.counts);
  }
  for (ArrayUse& use : line.arrays) {
    // Full warps make fewer requests, but need as many bytes.
    Counts& counts = use.counts;
    counts.global_passes -= (1 - share) * std::min(counts.global_requests, counts.global_passes);
    counts.local_passes -= (1 - share) * std::min(counts.local_requests, counts.local_passes);
    shorten_waits(use, share);
  }
}

void drop_instructions(InspectedLine& line, double instructions) {
  Counts& counts = line.counts;
  if (counts.instructions <= 0) return;
  // Some are left, to carry the line's mean of busy lanes.
  const double left = std::max(0.01, 1 - instructions / counts.instructions);
  counts.instructions *= left;
  counts.busy_lanes *= left;
  counts.chained_instructions *= left;
}

void shorten_waits(ArrayUse& use, double share) {
  use.counts.near_waits *= share;
  use.counts.far_waits *= share;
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
  const auto kernels = kernels_to_blame(subject);
  for (const WeighedKernel& weighed : kernels) {
    for (const Finding& cause : causes_in(weighed, &subject, subject.kernel_s))
      add_experiment(subject, causes.emplace_back(cause));
  }
  add_causes_between(kernels, causes);
  return causes;
}

void experiment_on_lines(const Examined& subject, Experimenter& experimenter) {
  if (!is_worth_rerunning(subject)) return;
  for (const WeighedKernel& weighed : kernels_to_blame(subject)) {
    for (const Suspect& suspect : suspects_in(weighed, &subject, subject.kernel_s)) {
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
    std::ranges::move(causes_in(weighed, nullptr, total_seconds(all)), std::back_inserter(causes));
  }
  add_causes_between(all, causes);
  std::ranges::stable_sort(causes, std::greater<>(), &Finding::weight_s);
  return causes;
}

}  // namespace clcompare
