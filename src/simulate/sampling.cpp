#include "simulate/sampling.hpp"

#include <cmath>
#include <numeric>

#include "simulate/group_picker.hpp"
#include "simulate/survey/survey.hpp"

namespace clcompare::simulate {
namespace {

/// Fewer groups would show too little of how groups differ and collide.
constexpr std::size_t fewest_groups = 12;

/// The standard error of the mean work at which sampling may end.
constexpr double settled_error = 0.02;

constexpr double outlier_factor = 8;

/// Rare groups get this share of the budget on top, and stand for at most this share of all.
constexpr double share_for_rare = 0.5;
constexpr std::size_t most_rare_kinds = 6;

bool is_settled(const std::vector<double>& works) {
  if (works.size() < fewest_groups) return false;
  const auto count = static_cast<double>(works.size());
  const double mean = std::reduce(works.begin(), works.end()) / count;
  double squares = 0;
  for (const double work : works) squares += (work - mean) * (work - mean);
  return std::sqrt(squares) / count <= settled_error * mean;
}

/// Groups that are alike, and the sum of those of them that have run.
struct Stratum {
  double groups = 0;
  double runs = 0;
  Tally tally;
};

class GroupSampler {
 public:
  GroupSampler(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
               const KernelCode& code, MemoryWatch& watch)
      : launch_(launch),
        code_(code),
        watch_(watch),
        budget_(static_cast<double>(simulation.budget)),
        picker_(launch.getNumGroups()),
        total_(static_cast<double>(picker_.total())),
        sample_{.launches = 1,
                .of_launches = 1,
                .of_groups = picker_.total(),
                .global = simulation.dispatch.global,
                .local = simulation.local,
                .lanes = simulation.lanes} {
    if (simulation.goal == SimulationGoal::counts)
      survey_.emplace(simulation, code, launch.getNumGroups());
  }

  SampledLaunch run() {
    if (survey_) run_rare_groups();
    run_other_groups();
    SampledLaunch sampled{sample_, {}, total_ / groups_run_};
    typical_.groups = total_;
    for (const Stratum& stratum : rare_) typical_.groups -= stratum.groups;
    typical_.groups -= single_.groups = single_.runs;
    rare_.insert(rare_.end(), {single_, typical_});
    for (const Stratum& stratum : rare_) {
      if (stratum.runs > 0) add(sampled.tally, stratum.tally, stratum.groups / stratum.runs);
    }
    sampled.sample.unreached_loops = count_unreached_loops(sampled.tally);
    return sampled;
  }

 private:
  GroupRun run_group(std::int64_t index, double most, bool runs_all_warps) {
    const double share = std::max(1.0 / fewest_groups, 0.5 / total_);
    GroupRun run = run_in_lockstep(launch_, index, static_cast<int>(sample_.lanes), code_, watch_,
                                   {share * budget_, most, runs_all_warps});
    sample_.instructions += std::llround(run.work);
    return run;
  }

  void add_to(Stratum& stratum, const GroupRun& run) {
    sample_.skips_iterations |= run.has_skipped;
    sample_.is_cut_short |= !run.has_ended;
    sample_.serial_instructions = std::max(sample_.serial_instructions, run.slowest_warp);
    ++sample_.groups;
    groups_run_ += run.share_run;
    add(stratum.tally, run.tally, 1);
    ++stratum.runs;
  }

  void run_rare_groups() {
    double covered = 0;
    for (const RareKind& kind : survey_->rare_kinds()) {
      covered += kind.groups;
      if (rare_.size() == most_rare_kinds || covered > share_for_rare * total_ ||
          static_cast<double>(sample_.instructions) > share_for_rare * budget_)
        return;
      Stratum& stratum = rare_.emplace_back(Stratum{kind.groups});
      for (const std::int64_t index : kind.examples) {
        picker_.take(index);
        add_to(stratum, run_group(index, budget_, true));
        if (sample_.is_cut_short) return;
      }
    }
  }

  /// Early on come the last and the first group, and a neighbour. Those stand only for themselves.
  std::pair<std::int64_t, Stratum*> pick() {
    if (first_drawn_ && !singles_.empty()) {
      const std::int64_t index = singles_.back();
      singles_.pop_back();
      return picker_.take(index) ? std::pair(index, stratum_of(index, single_)) : pick();
    }
    const std::int64_t index = picker_.draw();
    Stratum* stratum = stratum_of(index, typical_);
    if (stratum == &typical_ && !std::exchange(first_drawn_, true))
      singles_ = {(index + 1) % picker_.total(), 0, picker_.total() - 1};
    return {index, stratum};
  }

  Stratum* stratum_of(std::int64_t index, Stratum& otherwise) {
    if (rare_.empty() || index == 0 || index == picker_.total() - 1) return &otherwise;
    const auto kind = survey_->kind_of(index);
    return kind && *kind < rare_.size() ? &rare_[*kind] : &otherwise;
  }

  void run_other_groups() {
    std::vector<double> works;  ///< of the typical groups
    double spent = 0;
    double runs = 0;
    while (picker_.has_more()) {
      const double each = spent / std::max(1.0, runs);
      const bool all_fit = !sample_.skips_iterations && each * total_ <= budget_;
      if (spent + each > budget_ || (is_settled(works) && !all_fit)) break;

      const auto [index, stratum] = pick();
      const bool is_rare = stratum != &typical_ && stratum != &single_;
      if (is_rare && (!all_fit || works.empty())) continue;
      const GroupRun run = run_group(index, 1.5 * budget_ - spent, is_rare);
      spent += run.work;
      ++runs;
      if (!run.has_ended && !works.empty()) {
        // The others can stand for a group that only met the end of the budget.
        sample_.is_cut_short |= run.work > outlier_factor * std::ranges::max(works);
        break;
      }
      add_to(*stratum, run);
      if (stratum == &typical_) works.push_back(run.whole_work);
    }
  }

  std::int64_t count_unreached_loops(const Tally& tally) const {
    if (!survey_ || (groups_run_ == total_ && !sample_.skips_iterations)) return 0;
    return std::ranges::count_if(code_.loops, [&](const CodeLoop& loop) {
      return tally.stretches[loop.first].runs == 0 &&
             survey_->may_reach(*code_.stretches[loop.first].last->getParent());
    });
  }

  const oclgrind::KernelInvocation& launch_;
  const KernelCode& code_;
  MemoryWatch& watch_;
  double budget_;
  GroupPicker picker_;
  double total_;
  Sample sample_;
  std::optional<Survey> survey_;
  std::vector<Stratum> rare_;  ///< as the survey's first kinds
  Stratum typical_;
  Stratum single_;
  std::vector<std::int64_t> singles_;  ///< still to be picked, the next one last
  bool first_drawn_ = false;
  double groups_run_ = 0;
};

}  // namespace

SampledLaunch sample_groups(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
                            const KernelCode& code, MemoryWatch& watch) {
  return GroupSampler(launch, simulation, code, watch).run();
}

}  // namespace clcompare::simulate
