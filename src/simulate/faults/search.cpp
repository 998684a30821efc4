// A launch that is too large to run whole is searched in its first and last group, in one group
// with its neighbours and those 2, 4, 8, ... further on, in rare groups, and in those whose index
// can be foreseen to leave its buffer. After a shortened loop, only the accesses that a real run
// would make are checked.

#include "simulate/faults/search.hpp"

#include <algorithm>

#include "simulate/group_picker.hpp"
#include "simulate/lockstep.hpp"
#include "simulate/survey/survey.hpp"

namespace clcompare::simulate {
namespace {

/// A launch that cannot be run whole gets this share of the budget, for about this many groups.
constexpr double share_for_suspects = 1.0 / 3;
constexpr std::int64_t usual_suspects = 12;

/// These are run whatever they cost.
constexpr std::int64_t fewest_suspects = 4;

/// The groups that are likeliest to show a fault, in that order, and some more than once.
std::vector<std::int64_t> suspect_groups(const oclgrind::Size3& groups, const Survey& survey) {
  GroupPicker spread(groups);
  const std::int64_t total = spread.total();
  const std::int64_t middle = spread.draw();
  const auto row = static_cast<std::int64_t>(groups.x);
  std::vector<std::int64_t> suspects{total - 1, 0};
  const auto add_rare = [&](bool overruns) {
    for (const RareKind& kind : survey.rare_kinds()) {
      if (kind.overruns == overruns) suspects.push_back(kind.examples.front());
    }
  };
  add_rare(true);
  // A race between groups shows only if both run.
  for (const std::int64_t distance : {0L, 1L, row, row * static_cast<std::int64_t>(groups.y)})
    suspects.push_back((middle + distance) % total);
  add_rare(false);
  for (std::int64_t distance = 2; distance < total; distance *= 2)
    suspects.push_back((middle + distance) % total);
  for (std::int64_t i = 0; i < usual_suspects && spread.has_more(); ++i)
    suspects.push_back(spread.draw());
  return suspects;
}

class GroupSearch {
 public:
  GroupSearch(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
              const KernelCode& code, MemoryWatch& watch)
      : launch_(launch),
        simulation_(simulation),
        code_(code),
        watch_(watch),
        budget_(static_cast<double>(simulation.budget)),
        picker_(launch.getNumGroups()),
        total_(static_cast<double>(picker_.total())),
        search_{.has_gaps = simulation.lacks_data} {}

  void run_suspects() {
    const double share = std::max(share_for_suspects / usual_suspects, 1 / total_);
    Survey survey(simulation_, code_, launch_.getNumGroups());
    const auto run_one = [&](std::int64_t index) {
      return run(index,
                 {share * budget_, 1.5 * budget_ - spent_, survey.kind_of(index).has_value()});
    };
    const auto goes_on = [&](double share_of_budget) {
      return all_fit() || spent_ + each() <= share_of_budget * budget_;
    };
    for (const std::int64_t index : suspect_groups(launch_.getNumGroups(), survey)) {
      if (search_.groups >= fewest_suspects && !goes_on(share_for_suspects)) break;
      if (picker_.take(index) && !run_one(index)) return;
    }
    const auto misses_fault = [&] {
      return simulation_.goal == SimulationGoal::expected_fault && watch_.finder->faults.empty();
    };
    while (picker_.has_more() && goes_on(misses_fault() ? 1 : 0)) {
      if (!run_one(picker_.draw())) return;
    }
  }

  void run_all() {
    constexpr double uneven_groups = 4;
    const auto run_one = [&](std::int64_t index) {
      const double even_share = budget_ / total_;
      const double most = search_.groups < 2 ? uneven_groups * even_share : budget_;
      return !picker_.take(index) || run(index, {HUGE_VAL, std::min(most, budget_ - spent_), true});
    };
    // The job's own size had these two groups searched too. What is plain in them here and was not
    // there shows only that the kernel is not meant for this size.
    if (!run_one(picker_.total() - 1) || !run_one(0)) return;
    if (watch_.finder->has_plain_fault) throw std::runtime_error("it does not hold at this size");
    for (std::int64_t index = 1; index < picker_.total() && all_fit() && run_one(index);) ++index;
  }

  Inspection outcome() const {
    return {.sample = {.of_groups = picker_.total(), .instructions = std::llround(spent_)},
            .faults = watch_.finder->faults,
            .search = search_};
  }

 private:
  double each() const { return spent_ / std::max<double>(1, search_.groups); }
  bool all_fit() const { return !has_skipped_ && each() * total_ <= budget_; }

  /// False if the group was given up.
  bool run(std::int64_t index, const GroupLimits& limits) {
    const GroupRun run = run_in_lockstep(launch_, index, simulation_.lanes, code_, watch_, limits);
    spent_ += run.work;
    has_skipped_ |= run.has_skipped || run.share_run < 1;
    search_.has_gaps |= has_skipped_;
    search_.groups += run.has_ended ? 1 : 0;
    return run.has_ended;
  }

  const oclgrind::KernelInvocation& launch_;
  const Simulation& simulation_;
  const KernelCode& code_;
  MemoryWatch& watch_;
  double budget_;
  GroupPicker picker_;
  double total_;
  FaultSearch search_;
  double spent_ = 0;
  bool has_skipped_ = false;
};

}  // namespace

Inspection search_groups(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
                         const KernelCode& code, MemoryWatch& watch) {
  GroupSearch search(launch, simulation, code, watch);
  if (simulation.goal == SimulationGoal::faults_in_whole) {
    search.run_all();
  } else {
    search.run_suspects();
  }
  return search.outcome();
}

}  // namespace clcompare::simulate
