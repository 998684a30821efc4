#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/crossovers.hpp"
#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/alternatives.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

void try_larger_sizes(const Examined& subject, Experimenter& experimenter) {
  if (!is_too_small(subject.index, subject.measured)) return;
  std::optional<Case> last = subject.measured;
  double run_s = subject.kernel_s;
  while (true) {
    // Long strides while the time is all latency, then short ones, to place the crossover.
    const bool is_tiny = last->working_set_bytes < 64 * kibi && run_s < 1e-4;
    auto size = is_tiny ? experimenter.larger_size(last->key.size, 4, run_s) : std::nullopt;
    if (!size) size = experimenter.larger_size(last->key.size, 2, run_s);
    if (!size) return;
    // What suits a tiny size need not suit the size at which it wins.
    last = experimenter.attempt(FindingCode::too_small, OtherSize{*size, true});
    if (!last || !is_timed(*last)) return;
    run_s = last->kernel->median_s;

    const auto baseline = experimenter.attempt(FindingCode::too_small, BaselineAtSize{*size});
    if (!baseline || !is_timed(*baseline)) {
      if (!is_too_small(subject.index, *last)) return;
      continue;
    }
    run_s = std::max(run_s, baseline->kernel->median_s);
    const auto round_trip = compare_cases(subject.index, *last, *baseline, Scenario::round_trip);
    constexpr double clear_win = 1.5;
    if (!round_trip || round_trip->speedup > clear_win) return;
  }
}

/// The subject's series and its baseline's, with the sizes that experiments added.
Result with_larger_sizes(const Examined& subject) {
  const Result& whole = subject.index.result();
  Result sweep{.baseline = whole.baseline, .devices = {subject.device}};
  const Device* baseline = subject.index.baseline_device(subject.measured.key.workload);
  if (baseline != nullptr && baseline != &subject.device) sweep.devices.push_back(*baseline);
  for (const Case* measured : subject.series.cases) {
    sweep.cases.push_back(*measured);
    if (const Case* other = subject.index.baseline_case(*measured)) sweep.cases.push_back(*other);
  }
  for (const Alternative& larger : alternatives(subject, FindingCode::too_small)) {
    sweep.cases.push_back(*larger.outcome);
  }
  return sweep;
}

/// Adds to a too-small cause what larger sizes showed.
void add_larger_sizes(const Examined& subject, Finding& cause) {
  const Result sweep = with_larger_sizes(subject);
  const ResultIndex index(sweep);
  const Series series = all_series(index).front();
  const Case* larger = leading_case(index, series);
  if (larger == nullptr || larger->key.size <= subject.measured.key.size) return;

  const Trend resident = trend_against_baseline(index, series, Scenario::resident);
  const Trend round_trip = trend_against_baseline(index, series, Scenario::round_trip);
  const Crossover& crossover = (round_trip.crossover.size ? round_trip : resident).crossover;
  const auto wins_from = crossover.size;
  if (wins_from > subject.measured.key.size) {
    larger = case_at(series, *wins_from);
    cause.advice = fmt::format(
        "Give each launch at least n = {}{}, by batching many small jobs into "
        "one clEnqueueNDRangeKernel. Up to n = {}, use plain CPU code.",
        format_size(*wins_from),
        round_trip.crossover.size ? "" : " and keep the data on the device",
        format_size(crossover.behind_at.value_or(subject.measured.key.size)));
  }
  const double items_ratio =
      1.0 * work_items(*larger) / std::max<std::int64_t>(1, work_items(subject.measured));
  const double work_ratio = counted_work_ratio(subject.measured, *larger).value_or(items_ratio);
  if (work_ratio > 1) cause.gain = clear_gain(subject, {"", larger}, &Case::total, work_ratio);
  cause.gain_kind = GainKind::ratio;
  if (cause.gain) {
    cause.evidence += fmt::format(" At n = {} each unit of work costs {} less.",
                                  format_size(larger->key.size), format_factor(*cause.gain));
  }
  if (resident.outlook != Outlook::unknown) {
    cause.evidence += fmt::format(" With its data already on the device, {}. With {}, {}.",
                                  resident.crossover.reason,
                                  round_trip.crossover.uses_maps ? "mapped buffers" : "the copies",
                                  round_trip.crossover.reason);
  }
}

std::optional<Finding> too_small(const Examined& subject) {
  if (!is_too_small(subject.index, subject.measured)) return std::nullopt;
  const FixedCosts fixed = fixed_costs(subject.device, subject.measured);
  Finding cause{.code = FindingCode::too_small, .weight_s = subject.total_s};
  cause.seconds = fixed.launches_s + fixed.copies_s;
  cause.message =
      2 * (fixed.launches_s + fixed.copies_s) >= subject.total_s
          ? "Launching and copying have a fixed cost, which at this size outweighs the work."
          : "Launching and copying have a fixed cost, and the baseline needs less for the whole "
            "job.";
  cause.evidence = fmt::format(
      "Launching and starting the copies cost {} at any size. The whole run takes {}.",
      format_seconds(fixed.launches_s + fixed.copies_s), format_seconds(subject.total_s));
  const auto round_trip =
      compare_with_baseline(subject.index, subject.measured, Scenario::round_trip);
  if (round_trip) {
    cause.evidence += fmt::format(" {} does the whole job in {}.",
                                  subject.index.baseline_case(subject.measured)->key.device,
                                  format_seconds(round_trip->baseline_s));
  }
  cause.advice =
      "Batch many small jobs into one clEnqueueNDRangeKernel, or use plain CPU code at this size.";
  add_larger_sizes(subject, cause);
  return cause;
}

}  // namespace

const Rule too_small_rule{too_small, try_larger_sizes};

}  // namespace clcompare
