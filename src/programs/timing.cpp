// The timed runs, in turns, so that whatever drifts meets all sides alike.

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "clcompare/analysis/program_times.hpp"
#include "programs/contender.hpp"

namespace clcompare {
namespace {

constexpr std::int64_t rounds_of_lone_side = 3;

/// Drops those that have clearly lost. Gives whether the others are all level with the leader.
bool drop_losers(std::vector<Contender*>& racing) {
  const Contender* leader = *std::ranges::min_element(
      racing, {}, [](const Contender* one) { return median(one->found.samples_s); });
  const auto verdict_on = [&](const Contender* one) {
    return one == leader ? EditVerdict::same
                         : judge_runs(leader->found.samples_s, one->found.samples_s).verdict;
  };
  std::erase_if(racing,
                [&](const Contender* one) { return verdict_on(one) == EditVerdict::slower; });
  return std::ranges::all_of(
      racing, [&](const Contender* one) { return verdict_on(one) == EditVerdict::same; });
}

void take_turn(Contender& contender, ProgramRunner& runner) {
  ProgramRun run = runner.run_for_timing(contender.side);
  ++contender.found.runs;
  if (run.status != ProgramStatus::ok) {
    contender.first = std::move(run);
    contender.found.samples_s.clear();
    return;
  }
  contender.found.samples_s.push_back(untraced_s(run.outcome.trace));
  contender.timed.push_back(std::move(run.outcome));
}

}  // namespace

void time_contenders(std::vector<Contender>& contenders, const ProgramPlan& plan,
                     ProgramRunner& runner) {
  const auto is_out = [&](const Contender* one) {
    return one->first.status != ProgramStatus::ok || one->found.check == OutputCheck::differs ||
           (plan.is_of_versions && one->found.check_cause == CheckCause::varies);
  };
  std::vector<Contender*> racing;
  for (Contender& contender : contenders) {
    if (!is_out(&contender)) racing.push_back(&contender);
  }
  const std::size_t fewest = plan.is_of_versions ? 2 : 1;
  std::mt19937 coin{std::random_device()()};
  const Stopwatch watch;
  for (std::int64_t round = 1; round <= most_program_rounds && racing.size() >= fewest; ++round) {
    // Each order is followed by its reverse, so that a steady drift favours nobody.
    if (round % 2 == 1) std::ranges::shuffle(racing, coin);
    if (round % 2 == 0) std::ranges::reverse(racing);
    for (Contender* contender : racing) {
      plan.show_progress(std::min(1.0, watch.elapsed_s() / plan.budget_s),
                         fmt::format("{}, timed run {}", contender->side.label, round));
      take_turn(*contender, runner);
    }
    std::erase_if(racing, is_out);
    if (watch.elapsed_s() >= plan.budget_s) return;
    if (racing.size() < 2) {
      if (round >= rounds_of_lone_side) return;
      continue;
    }
    const bool are_runs_long = round < 3 && watch.elapsed_s() >= round * plan.budget_s / 4;
    if ((is_round_to_judge(round) || are_runs_long) && drop_losers(racing)) return;
  }
}

}  // namespace clcompare
