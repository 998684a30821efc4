// What stands behind each verdict of `compare`.

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/statistics.hpp"
#include "clcompare/core/units.hpp"
#include "report/answers/answers.hpp"

namespace clcompare::report {
namespace {

/// Empty if a few pairs all gave the same.
std::string describe_range(const EditComparison& comparison) {
  const std::string low = describe_speedup(comparison, *comparison.low);
  const std::string high = describe_speedup(comparison, *comparison.high);
  if (comparison.pairs < samples_for_95_percent)
    return low == high ? "" : fmt::format("The pairs range from {} to {}.", low, high);
  return fmt::format("From {} of runs, the true figure {} (95% confidence).",
                     counted(comparison.pairs, "pair"),
                     low == high ? "rounds to " + low : "lies between " + low + " and " + high);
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

Table version_table(const EditComparison& comparison, double a_s, double b_s) {
  const auto row = [&](const std::string& version, double seconds) {
    return Row{.cells = {{version}, {}, {format_seconds(seconds)}},
               .bar = {seconds / std::max(a_s, b_s)}};
  };
  return {{{"version", Column::Kind::text}, {"", Column::Kind::bar}, {"kernels"}},
          {row(comparison.a, a_s), row(comparison.b, b_s)},
          {"The versions ran in turns, on the same data."}};
}

Card comparison_card(const Run& run, const EditComparison& comparison) {
  const bool has_failed = comparison.verdict == EditVerdict::inconclusive && !comparison.speedup;
  Card card{labelled(run, fmt::format("{}{} against {} {}",
                                      has_failed ? "" : name_of(comparison.verdict) + ": ",
                                      comparison.b, comparison.a, describe_place(run, comparison))),
            subject_of(run, comparison.workload, comparison.device)};
  if (!has_speedup(comparison)) {
    add_reason(card, {"The cause"}, comparison.reason);
    if (comparison.largest_difference > 0.0) {
      add_text(card, fmt::format("The largest difference between two values is {:.3g}.",
                                 *comparison.largest_difference));
    }
    return card;
  }
  const Case* a = case_of(run, comparison, comparison.a);
  const Case* b = case_of(run, comparison, comparison.b);
  card.blocks.push_back({version_table(comparison, *comparison.a_s, *comparison.b_s)});
  add_text(card, describe_range(comparison));
  if (a != nullptr && b != nullptr) {
    add_text(card, describe_tunings(*a, *b));
    add_text(card, describe_launches(*a, *comparison.a_s));
    add_text(card, describe_launches(*b, *comparison.b_s));
  }
  add_text(card, advice_for(comparison, a));
  const auto native = std::ranges::find_if(run.result.cases, [&](const Case& one) {
    return one.key.device == native_id && one.key.size == comparison.size;
  });
  if (native != run.result.cases.end())
    add_reason(card, {"Why the native function failed"}, native->reason);
  return card;
}

}  // namespace

Section comparison_section(const Runs& runs) {
  Section section{"comparisons", "Versions"};
  for (const Run* run : runs) {
    for (const EditComparison& comparison : run->result.comparisons)
      section.cards.push_back(comparison_card(*run, comparison));
  }
  return section;
}

}  // namespace clcompare::report
