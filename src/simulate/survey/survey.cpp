#include "simulate/survey/survey.hpp"

#include <algorithm>

#include "simulate/group_picker.hpp"

namespace clcompare::simulate {
namespace {

/// A sample of a dozen groups often misses what a smaller share of them does.
constexpr double rare_share = 1.0 / 8;

/// A step of the forecast is about a hundred times quicker than a simulated instruction.
constexpr double steps_for_an_instruction = 8;

/// What it costs to draw a group and to file it, in steps.
constexpr double filing_steps = 200;

constexpr std::size_t most_examples = 2;

void add_groups(RareKind& kind, double groups, std::span<const std::int64_t> examples) {
  kind.groups += groups;
  for (const std::int64_t example : examples) {
    if (kind.examples.size() < most_examples) kind.examples.push_back(example);
  }
}

}  // namespace

Survey::Survey(const Simulation& simulation, const KernelCode& code, const oclgrind::Size3& groups)
    : forecast_(simulation, code), highest_(forecast_.probes()) {
  GroupPicker picker(groups);
  const std::int64_t inner = std::max<std::int64_t>(0, picker.total() - 2);
  const double affordable = steps_for_an_instruction * static_cast<double>(simulation.budget) /
                            (forecast_.steps() + filing_steps);
  const std::int64_t count = std::min(inner, static_cast<std::int64_t>(affordable));
  is_complete_ = count == inner;
  if (forecast_.probes() == 0) return;
  picker.take(0);
  picker.take(picker.total() - 1);
  std::map<Levels, RareKind> alike;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t group = is_complete_ ? i + 1 : picker.draw();
    add_groups(alike[forecast_.levels_of(group)], 1.0 * inner / count, {&group, 1});
  }
  find_rare_kinds(alike, static_cast<double>(inner));
}

void Survey::find_rare_kinds(const std::map<Levels, RareKind>& alike, double total) {
  std::vector<std::map<int, double>> groups_at(highest_.size());
  for (const auto& [levels, kind] : alike) {
    for (std::size_t probe = 0; probe < levels.size(); ++probe) {
      groups_at[probe][levels[probe]] += kind.groups;
      highest_[probe] = std::max(highest_[probe], levels[probe]);
    }
  }
  const auto is_rare = [&](std::size_t probe, int level) {
    double groups = 0;
    for (auto at = groups_at[probe].lower_bound(level); at != groups_at[probe].end(); ++at)
      groups += at->second;
    return level == Forecast::overrun_level || groups < rare_share * total;
  };
  // A group goes by the highest of its rare levels.
  using Trait = std::pair<int, std::size_t>;
  std::map<Trait, std::vector<Levels>, std::greater<>> by_trait;
  for (const auto& [levels, kind] : alike) {
    std::optional<Trait> highest;
    for (std::size_t probe = 0; probe < levels.size(); ++probe) {
      if (is_rare(probe, levels[probe]))
        highest = std::max(highest, std::optional(Trait(levels[probe], probe)));
    }
    if (highest) by_trait[*highest].push_back(levels);
  }
  for (const auto& [trait, members] : by_trait) {
    kinds_.push_back({.overruns = trait.first == Forecast::overrun_level});
    for (const Levels& levels : members) {
      add_groups(kinds_.back(), alike.at(levels).groups, alike.at(levels).examples);
      kind_at_[levels] = kinds_.size() - 1;
    }
  }
}

std::optional<std::size_t> Survey::kind_of(std::int64_t group) {
  if (kinds_.empty()) return std::nullopt;
  const auto found = kind_at_.find(forecast_.levels_of(group));
  return found == kind_at_.end() ? std::nullopt : std::optional(found->second);
}

bool Survey::may_reach(const llvm::BasicBlock& block) const {
  const auto probe = forecast_.probe_of(block);
  return !is_complete_ || !probe || highest_[*probe] > 0;
}

}  // namespace clcompare::simulate
