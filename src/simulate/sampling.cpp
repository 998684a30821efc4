#include "simulate/sampling.hpp"

#include <cmath>
#include <numeric>

namespace clcompare::simulate {
namespace {

/// Fewer groups would show too little of how groups differ and collide.
constexpr std::size_t fewest_groups = 12;

/// The standard error of the mean work at which sampling may end.
constexpr double settled_error = 0.02;

/// What it costs to set up a work-item, in instructions.
constexpr double item_cost = 20;

struct Pick {
  std::int64_t index;
  bool is_typical;  ///< it stands for the groups that are not run; else only for itself
};

/// Hands out groups that lie evenly over the range, in each dimension, however many are taken.
class GroupPicker {
 public:
  explicit GroupPicker(oclgrind::Size3 groups) : groups_(groups) {}

  std::int64_t total() const {
    return static_cast<std::int64_t>(groups_.x * groups_.y * groups_.z);
  }
  std::int64_t taken() const { return std::ssize(taken_); }

  /// Early on come the first and last group, where overruns are, and a neighbour, for races.
  Pick next() {
    const std::array untypical{total() - 1, std::int64_t{0}, (first_pick_ + 1) % total()};
    while (!taken_.empty() && untypical_tried_ < untypical.size()) {
      const std::int64_t index = untypical[untypical_tried_++];
      if (taken_.insert(index).second) return {index, false};
    }
    // Multiples of these numbers fill a cube more evenly than random points do.
    constexpr std::array steps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    std::int64_t index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double fraction = std::fmod(0.5 + static_cast<double>(draws_) * steps[axis], 1);
      const auto extent = static_cast<std::int64_t>(groups_[axis]);
      index = index * extent + static_cast<std::int64_t>(fraction * static_cast<double>(extent));
    }
    if (draws_++ == 0) first_pick_ = index;
    while (!taken_.insert(index).second) index = (index + 1) % total();
    return {index, true};
  }

 private:
  oclgrind::Size3 groups_;
  std::set<std::int64_t> taken_;
  std::int64_t draws_ = 0;
  std::int64_t first_pick_ = 0;
  std::size_t untypical_tried_ = 0;
};

constexpr double outlier_factor = 8;

bool is_settled(const std::vector<double>& works) {
  if (works.size() < fewest_groups) return false;
  const auto count = static_cast<double>(works.size());
  const double mean = std::reduce(works.begin(), works.end()) / count;
  double squares = 0;
  for (const double work : works) squares += (work - mean) * (work - mean);
  return std::sqrt(squares) / count <= settled_error * mean;
}

}  // namespace

SampledLaunch sample_groups(const oclgrind::KernelInvocation& launch, const Simulation& simulation,
                            const KernelCode& code, MemoryWatch& watch) {
  const auto budget = static_cast<double>(simulation.budget);
  const oclgrind::Size3 size = launch.getLocalSize();
  const double setup_work = item_cost * static_cast<double>(size.x * size.y * size.z);
  GroupPicker picker(launch.getNumGroups());
  SampledLaunch sampled{{.launches = 1,
                         .of_launches = 1,
                         .of_groups = picker.total(),
                         .global = simulation.dispatch.global,
                         .local = simulation.local,
                         .lanes = simulation.lanes}};
  Sample& sample = sampled.sample;
  Tally typical;
  std::vector<double> works;  ///< of the typical groups
  double spent = 0;
  double groups_run = 0;
  std::int64_t untypical = 0;
  while (picker.taken() < picker.total()) {
    const double each = works.empty() ? 0 : spent / static_cast<double>(sample.groups);
    const bool all_fit =
        !sample.skips_iterations && each * static_cast<double>(picker.total()) <= budget;
    if (spent + each > budget || (is_settled(works) && !all_fit)) break;

    const Pick pick = picker.next();
    oclgrind::WorkGroup group(&launch, oclgrind::Size3(pick.index, launch.getNumGroups()));
    const double share = std::max(1.0 / fewest_groups, 0.5 / static_cast<double>(picker.total()));
    const GroupRun run = run_in_lockstep(group, pick.index, simulation.lanes, code, watch,
                                         {share * budget, 1.5 * budget - spent});
    spent += run.work + setup_work;
    if (!run.has_ended && !works.empty()) {
      // The others can stand for a group that only met the end of the budget.
      sample.is_cut_short |= run.work > outlier_factor * std::ranges::max(works);
      break;
    }
    sample.skips_iterations |= run.has_skipped;
    sample.is_cut_short = !run.has_ended;
    ++sample.groups;
    groups_run += run.share_run;
    add(pick.is_typical ? typical : sampled.tally, run.tally, 1);
    if (pick.is_typical) works.push_back(run.whole_work);
    untypical += pick.is_typical ? 0 : 1;
  }
  add(sampled.tally, typical,
      static_cast<double>(picker.total() - untypical) / static_cast<double>(works.size()));
  sampled.scale = static_cast<double>(picker.total()) / groups_run;
  sample.instructions = std::llround(spent);
  return sampled;
}

}  // namespace clcompare::simulate
