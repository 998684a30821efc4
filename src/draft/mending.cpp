#include "draft/mending.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

namespace clcompare {
namespace {

/// Of all the trials of one search, in simulated instructions: about 20 s. No clock has a
/// say, so a kernel always gets the same draft.
constexpr std::int64_t search_budget = 60'000'000;
constexpr std::int64_t trial_overhead = 150'000;
constexpr std::int64_t glance_budget = 500'000;

/// How a sketch did. Each member weighs more than all those after it.
struct Shortcomings {
  bool fails = false;
  bool writes_nothing = false;
  std::size_t faults = 0;
  bool does_not_grow = false;
  std::size_t idle_arrays = 0;
  auto operator<=>(const Shortcomings&) const = default;
};

/// A flag may rightly leave an array idle, so that does not count.
bool is_sound(const Shortcomings& shortcomings) {
  return shortcomings == Shortcomings{.idle_arrays = shortcomings.idle_arrays};
}

struct Judged {
  Shortcomings shortcomings;
  SketchTrial trial;  ///< the one that showed them
};

bool needs_too_much_local_memory(const SketchTrial& trial) {
  std::int64_t bytes = 0;
  for (const auto& [name, footprint] : trial.footprints)
    bytes += name.starts_with("local ") ? footprint.end_bytes : 0;
  return bytes > 2 * sure_local_bytes;
}

/// Those that the code uses, and the trial did not.
std::vector<std::string> idle_arrays(const Sketch& sketch, const SketchTrial& trial) {
  std::vector<std::string> names;
  for (const SketchArray& array : sketch.arrays) {
    if ((array.use.is_read || array.use.is_written) && !trial.footprints.contains(array.name))
      names.push_back(array.parameter.name);
  }
  return names;
}

Shortcomings shortcomings_of(const Sketch& sketch, const SketchTrial& trial) {
  const auto is_written_buffer = [](const auto& entry) {
    return entry.second.written_bytes > 0 && !entry.first.starts_with("local ");
  };
  return {!trial.failure.empty(), std::ranges::none_of(trial.footprints, is_written_buffer),
          trial.faults.size() + (needs_too_much_local_memory(trial) ? 1 : 0), false,
          idle_arrays(sketch, trial).size()};
}

/// Two groups in each dimension show the races between groups. Most sketches show their faults at a
/// glance.
Judged judge(const Sketch& sketch, const Try& attempt, std::int64_t& spent) {
  const auto run_at = [&](std::int64_t groups, std::int64_t budget) {
    SketchTrial trial = attempt(sketch, groups * smallest_size(sketch), budget);
    spent += trial.cost + trial_overhead;
    return Judged{shortcomings_of(sketch, trial), std::move(trial)};
  };
  Judged smaller = run_at(2, glance_budget);
  if (smaller.trial.faults.empty() && !smaller.trial.is_whole) smaller = run_at(2, trial_budget);
  if (!is_sound(smaller.shortcomings)) return smaller;
  Judged larger = run_at(4, trial_budget);
  larger.shortcomings.does_not_grow = larger.trial.accesses < 1.4 * smaller.trial.accesses;
  return larger;
}

/// Where it takes two changes to get past a guard, the first shows only in the lines that run.
bool is_better(const Judged& a, const Judged& b) {
  if (a.shortcomings != b.shortcomings) return a.shortcomings < b.shortcomings;
  return !a.shortcomings.fails && a.shortcomings.faults == 0 && a.trial.lines > b.trial.lines;
}

void record_problems(const Judged& judged, Sketch& sketch) {
  const auto& [shortcomings, trial] = judged;
  auto& problems = sketch.problems;
  constexpr std::size_t most_faults = 3;  // `inspect` lists them all.
  for (const KernelFault& fault :
       std::span(trial.faults).first(std::min(most_faults, trial.faults.size()))) {
    problems.push_back(fmt::format("{}:{}: {}: {}", fault.file, fault.lines.front(),
                                   name_of(fault.kind), fault.example));
  }
  if (shortcomings.faults > trial.faults.size())
    problems.emplace_back("It needs more local memory than most devices have.");
  if (shortcomings.writes_nothing)
    problems.emplace_back("With these values the kernel writes to no buffer.");
  if (trial.lacks_data)
    problems.emplace_back(
        "A kernel is steered by another's output, which trials could not make in full, so its "
        "buffers may be too short.");
  if (shortcomings.does_not_grow) problems.emplace_back("Its work does not grow with n.");
  sketch.is_sound = is_sound(shortcomings);
  if (sketch.is_sound && shortcomings.idle_arrays > 0)
    problems.push_back("With these values the kernel does not use " +
                       join(idle_arrays(sketch, trial)) + ".");
}

}  // namespace

bool mend(Sketch& sketch, const Try& attempt) {
  std::int64_t spent = 0;
  Judged best = judge(sketch, attempt, spent);
  const bool cannot_start = best.shortcomings.fails && best.trial.cost == 0;
  const auto is_done = [&] {
    return cannot_start || best.shortcomings == Shortcomings() || spent > search_budget;
  };
  for (bool has_improved = true; has_improved && !is_done();) {
    has_improved = false;
    for (Sketch& other : other_sketches(sketch)) {
      Judged judged = judge(other, attempt, spent);
      if (is_better(judged, best)) {
        best = std::move(judged);
        sketch = std::move(other);
        has_improved = true;
      }
      if (is_done()) break;
    }
  }
  if (best.shortcomings.fails) {
    sketch.problems.push_back("The simulator could not try it: " + best.trial.failure + ".");
    return false;
  }
  record_problems(best, sketch);
  return true;
}

}  // namespace clcompare
