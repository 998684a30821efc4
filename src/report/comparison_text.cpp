#include "report/comparison_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

const Case* case_of(const ResultIndex& index, const EditComparison& comparison,
                    const std::string& label) {
  CaseKey key{comparison.workload, label, comparison.device, comparison.size};
  if (const Case* in_f32 = index.find(key)) return in_f32;
  key.precision = Precision::f64;
  return index.find(key);
}

double factor_of(double speedup) { return std::max(speedup, 1 / speedup); }

/// "3.1% faster", "2.4x slower". All figures of a comparison take the unit of its speed-up.
std::string describe_speedup(const EditComparison& comparison, double speedup) {
  const double factor = factor_of(speedup);
  return (factor_of(*comparison.speedup) < 1.5 ? fmt::format("{:.1f}%", 100 * (factor - 1))
                                               : format_factor(factor)) +
         (speedup >= 1 ? " faster" : " slower");
}

bool has_speedup(const EditComparison& comparison) {
  return comparison.verdict != EditVerdict::different_output && comparison.speedup > 0.0 &&
         comparison.low > 0.0 && comparison.high > 0.0 && comparison.a_s && comparison.b_s;
}

bool has_interval(const EditComparison& comparison) {
  return comparison.pairs >= samples_for_95_percent;
}

/// Empty if a few pairs all gave the same.
std::string describe_range(const EditComparison& comparison) {
  const std::string low = describe_speedup(comparison, *comparison.low);
  const std::string high = describe_speedup(comparison, *comparison.high);
  if (!has_interval(comparison))
    return low == high ? "" : fmt::format("The pairs range from {} to {}.", low, high);
  return fmt::format("From {} of runs, the true figure {} (95% confidence).",
                     counted(comparison.pairs, "pair"),
                     low == high ? "rounds to " + low : "lies between " + low + " and " + high);
}

std::string answer_for(const EditComparison& comparison, const std::string& place) {
  const std::string& a = comparison.a;
  const std::string& b = comparison.b;
  if (comparison.verdict == EditVerdict::different_output)
    return fmt::format("{} gives another output than {} {}, so no time is shown.", b, a, place);
  if (comparison.verdict == EditVerdict::not_comparable) {
    return fmt::format("{} cannot be compared with {}, whose output changes from run to run {}.", b,
                       a, place);
  }
  if (!has_speedup(comparison))
    return fmt::format("{} and {} could not be compared {}.", b, a, place);
  if (comparison.verdict == EditVerdict::same)
    return fmt::format("{} is as fast as {} {}.", b, a, place);
  const std::string pairs = counted(comparison.pairs, "pair");
  if (comparison.verdict == EditVerdict::inconclusive) {
    return has_interval(comparison)
               ? fmt::format("The times scatter too widely to tell {} from {} {}.", b, a, place)
               : fmt::format("With only {} of runs, {} cannot be told from {} {}.", pairs, b, a,
                             place);
  }
  const std::string change = describe_speedup(comparison, *comparison.speedup);
  if (has_interval(comparison)) return fmt::format("{} is {} than {} {}.", b, change, a, place);
  return fmt::format("{} is about {} than {} {}, from {} of runs.", b, change, a, place, pairs);
}

std::string describe_outputs(const EditComparison& comparison, const Case* b) {
  const bool is_exact = comparison.largest_difference == 0.0;
  std::string text = "The outputs match.";
  if (is_exact) {
    text = "The outputs are identical.";
  } else if (comparison.largest_difference) {
    text = fmt::format(
        "The outputs match: no value differs by more than {:.2g}, which is within the tolerance.",
        *comparison.largest_difference);
  }
  if (b == nullptr) return text;
  if (b->readback_bytes == 0) return "The outputs were not compared. " + b->check_note;
  if (b->check == Check::verified) return text + " They also match the job's reference.";
  return text + " " +
         (b->check_note.empty() ? "No reference says whether they are right." : b->check_note);
}

std::string describe_tunings(const Case& a, const Case& b) {
  if (a.tuning == b.tuning)
    return a.tuning.empty() ? "" : fmt::format("Both ran with {}.", format_tuning(a.tuning));
  const auto macros = [](const Case& version) {
    return version.tuning.empty() ? "no tuning" : format_tuning(version.tuning);
  };
  return fmt::format("Each was tuned on its own: {} ran with {}, and {} with {}.", a.key.variant,
                     macros(a), b.key.variant, macros(b));
}

/// The launches were timed in runs of their own, so they are scaled to the time of the pairs.
std::string describe_launches(Case version, double paired_s) {
  double sum_s = 0;
  for (const LaunchShape& launch : version.launches) sum_s += launch.time_s.value_or(0);
  if (sum_s <= 0) return "";
  for (LaunchShape& launch : version.launches) {
    if (launch.time_s) *launch.time_s *= paired_s / sum_s;
  }
  const auto times = describe_launch_times(version);
  return times.empty() ? "" : fmt::format("With {}: {}.", version.key.variant, times);
}

/// A compiler's log follows the first line of a reason.
void add_cause(ComparisonText& text, const std::string& opening, const std::string& reason) {
  const std::size_t end = std::min(reason.find('\n'), reason.size());
  text.details.push_back(fmt::format("{}: {}", opening, trim(reason.substr(0, end))));
  text.log = trim(reason.substr(end));
}

std::string advice_for(const EditComparison& comparison, const Case* a) {
  if (comparison.verdict != EditVerdict::inconclusive) return "";
  const bool is_fixed = comparison.has_fixed_size || (a != nullptr && !a->has_n);
  const std::string choose = is_fixed ? "make a job of a" : "choose a --size that gives a";
  if (*comparison.a_s < 0.3e-3) {
    return fmt::format("The cost of launching hides so short a kernel: {} launch of about 1 ms.",
                       choose);
  }
  if (*comparison.a_s > 30e-3)
    return fmt::format("Few runs of so long a kernel fit into the time: {} shorter launch.",
                       choose);
  return "Close other programs that use the device, and compare again.";
}

}  // namespace

ComparisonText describe_comparison(const ResultIndex& index, const EditComparison& comparison) {
  const Device& device = index.device(comparison.device);
  const Case* a = case_of(index, comparison, comparison.a);
  const Case* b = case_of(index, comparison, comparison.b);
  ComparisonText text{answer_for(comparison, fmt::format("on {} ({}){}", device.id, device.name,
                                                         a != nullptr ? at_size(*a) : ""))};
  if (!has_speedup(comparison)) {
    add_cause(text, "The cause", comparison.reason);
    if (comparison.largest_difference > 0.0) {
      text.details.push_back(fmt::format("The largest difference between two values is {:.3g}.",
                                         *comparison.largest_difference));
    }
    return text;
  }
  text.details.push_back(fmt::format("The kernels take {} with {}, and {} with {}.",
                                     format_seconds(*comparison.a_s), comparison.a,
                                     format_seconds(*comparison.b_s), comparison.b));
  text.details.push_back(describe_range(comparison));
  text.details.push_back(describe_outputs(comparison, b));
  if (a != nullptr && b != nullptr) {
    text.details.push_back(describe_tunings(*a, *b));
    text.details.push_back(describe_launches(*a, *comparison.a_s));
    text.details.push_back(describe_launches(*b, *comparison.b_s));
  }
  text.details.push_back(advice_for(comparison, a));
  for (const Case& reference : index.result().cases) {
    if (reference.key.device != native_id || reference.key.size != comparison.size) continue;
    add_cause(text, "Why the native function failed", reference.reason);
    break;
  }
  std::erase(text.details, "");
  return text;
}

}  // namespace clcompare
