// The counts of a mended sketch's arrays, and the sizes at which it may run.

#include <algorithm>
#include <cmath>

#include "clcompare/core/units.hpp"
#include "draft/mending.hpp"

namespace clcompare {
namespace {

// The default size is to fill a GPU, and to take about a second at most on a CPU.
constexpr std::int64_t largest_default = 16 * mebi;
constexpr double most_bytes = 256 * mebi;
constexpr double most_instructions = 4e9;

using Trials = std::map<std::int64_t, SketchTrial>;

bool is_image(const SketchArray& array) { return array.parameter.kind == ParameterKind::image; }

Measured needs_of(const SketchArray& array, const Trials& trials) {
  Measured measured;
  for (const auto& [n, trial] : trials) measured[n] = elements_needed(array, trial);
  return measured;
}

/// A sample may have missed the work-items that reach furthest. Then the code has the last word on
/// whether a count grows.
Count count_for(const SketchArray& array, const Trials& trials) {
  Count count = fit_count(needs_of(array, trials));
  const bool has_seen_all =
      std::ranges::any_of(trials, [](const auto& entry) { return entry.second.is_whole; });
  if (!has_seen_all && power_of(count) == 0 && array.use.power > 0 &&
      array.parameter.kind == ParameterKind::buffer && !array.use.is_constant)
    count.factors.at(std::min(3, array.use.power)) = 1;
  return count;
}

bool fits(const SketchArray& array, const SketchTrial& trial, std::int64_t n) {
  return is_image(array) ||
         static_cast<double>(elements_needed(array, trial)) <= value_at(*array.count, n);
}

/// The bytes of an element that are no padding.
std::int64_t payload_bytes(const SketchArray& array) {
  if (is_image(array)) return 4;
  const auto type = parse_element_type(array.parameter.type.value_or(""));
  if (!array.layout)
    return type && type->lanes == 3 ? unit_bytes(array) / 4 * 3 : unit_bytes(array);
  std::int64_t bytes = 0;
  for (const Field& field : array.layout->fields)
    bytes += length_of(field) * field.type.lanes *
             static_cast<std::int64_t>(size_bytes(field.type.scalar));
  return bytes;
}

/// Only a trial that ran every work-item can show it.
bool is_all_written(const SketchArray& array, const Trials& trials) {
  bool has_seen_all = false;
  for (const auto& [n, trial] : trials) {
    const auto footprint = trial.footprints.find(array.name);
    if (footprint == trial.footprints.end() || footprint->second.reads_fill) return false;
    if (!trial.is_whole) continue;
    const double needed_bytes =
        value_at(*array.count, n) * static_cast<double>(payload_bytes(array));
    if (static_cast<double>(footprint->second.written_bytes) < needed_bytes) return false;
    has_seen_all = true;
  }
  return has_seen_all;
}

bool is_affordable(const Sketch& sketch, const Trials& trials, std::int64_t n) {
  double bytes = 0;
  double local_bytes = 0;
  for (const SketchArray& array : sketch.arrays) {
    const double own_bytes =
        value_at(*array.count, n) * static_cast<double>(is_image(array) ? 4 : unit_bytes(array));
    (array.parameter.kind == ParameterKind::local ? local_bytes : bytes) += own_bytes;
    if (array.use.is_constant && own_bytes > sure_constant_bytes) return false;
    if (is_image(array) && n > (image_dimensions(array.parameter) == 3 ? 2048 : 8192)) return false;
  }
  const auto& [first_n, first] = *trials.begin();
  const auto& [last_n, last] = *trials.rbegin();
  const double power = std::log((last.instructions + 1) / (first.instructions + 1)) /
                       std::log(static_cast<double>(last_n) / static_cast<double>(first_n));
  const double growth = std::pow(static_cast<double>(n) / static_cast<double>(last_n),
                                 std::max(1.0, std::ceil(power - 0.2)));
  return n <= largest_default && bytes <= most_bytes && local_bytes <= sure_local_bytes &&
         growth * last.instructions <= most_instructions;
}

/// Rows of a fixed length, as in `a[y * 1024 + x]`, run into each other once n passes it. A sample
/// of a large launch would miss that race, but small trials show the gaps between the rows closing.
std::optional<std::int64_t> size_at_which_rows_meet(const std::string& array,
                                                    const Trials& trials) {
  const auto& [small_n, small] = *trials.begin();
  const auto& [large_n, large] = *std::next(trials.begin());
  if (!small.footprints.contains(array) || !large.footprints.contains(array)) return std::nullopt;
  const auto least_own_gap = [&](const SketchTrial& one, const SketchTrial& other) -> std::int64_t {
    for (const std::int64_t gap : one.footprints.at(array).gaps) {
      if (!other.footprints.at(array).gaps.contains(gap)) return gap;
    }
    return 0;
  };
  const std::int64_t wide = least_own_gap(small, large);
  const std::int64_t narrow = least_own_gap(large, small);
  // Each further work-item must take whole bytes of the gap, or it is chance.
  if (narrow == 0 || narrow >= wide || (wide - narrow) % (large_n - small_n) != 0)
    return std::nullopt;
  return large_n + narrow / ((wide - narrow) / (large_n - small_n));
}

class Sizer {
 public:
  Sizer(Sketch& sketch, const Try& attempt)
      : sketch_(sketch), attempt_(attempt), step_(smallest_size(sketch)) {}

  void measure() {
    for (std::int64_t n = 2 * step_; n <= 5 * step_; n += step_)
      trials_[n] = attempt_(sketch_, n, trial_budget);
    known_faults_ = trials_.begin()->second.faults.size();
    for (SketchArray& array : sketch_.arrays) {
      array.count = is_image(array) ? power_of_n(image_dimensions(array.parameter))
                                    : count_for(array, trials_);
    }
    for (const SketchArray& array : sketch_.arrays) {
      const auto most = array.parameter.kind == ParameterKind::buffer
                            ? size_at_which_rows_meet(array.name, trials_)
                            : std::nullopt;
      if (most) sketch_.max = std::min(*most, sketch_.max.value_or(*most));
    }
    find_default_size();
    sketch_.default_size =
        std::min(sketch_.default_size, sketch_.max.value_or(largest_default) / step_ * step_);
    find_valid_sizes();
    for (SketchArray& array : sketch_.arrays) array.is_all_written = is_all_written(array, trials_);
    const std::int64_t usual_bottom = sketch_.default_size > 64 * kibi ? kibi : 32;
    sketch_.sweep_from =
        std::clamp(usual_bottom, sketch_.min.value_or(step_), sketch_.default_size);
  }

 private:
  bool is_right(const SketchTrial& trial, std::int64_t n) const {
    return trial.failure.empty() && trial.faults.size() <= known_faults_ &&
           std::ranges::all_of(sketch_.arrays,
                               [&](const SketchArray& array) { return fits(array, trial, n); });
  }

  std::int64_t largest_affordable() const {
    std::int64_t n = 2 * step_;
    while (is_affordable(sketch_, trials_, 2 * n) && 2 * n <= sketch_.max.value_or(2 * n)) n *= 2;
    return n;
  }

  /// Small sizes can hide how a count grows, as where the data decides it.
  bool raise_counts(const SketchTrial& trial, std::int64_t n) {
    bool has_raised = false;
    for (SketchArray& array : sketch_.arrays) {
      if (fits(array, trial, n)) continue;
      Measured measured = needs_of(array, trials_);
      measured[n] = elements_needed(array, trial);
      const bool is_far_off = static_cast<double>(measured[n]) > 8 * value_at(*array.count, n);
      array.count =
          cover_with_power(measured, std::min(3, power_of(*array.count) + (is_far_off ? 1 : 0)));
      has_raised = true;
    }
    return has_raised;
  }

  void find_default_size() {
    std::int64_t& n = sketch_.default_size;
    for (n = sketch_.is_sound ? largest_affordable() : 4 * step_; n > 4 * step_;) {
      const SketchTrial trial = attempt_(sketch_, n, trial_budget);
      const bool has_grown = trial.accesses > trials_.rbegin()->second.accesses;
      if (is_right(trial, n) && has_grown) break;
      if (trial.failure.empty() && trial.faults.empty() && raise_counts(trial, n)) {
        n = std::min(n, largest_affordable());
      } else {
        sketch_.max = n = std::max(n / 4, 4 * step_);
      }
    }
  }

  /// Keeps the trial if it passes, since it may show that an output is not all written.
  bool is_right_at(std::int64_t n) {
    SketchTrial trial = attempt_(sketch_, n, trial_budget);
    if (!is_right(trial, n)) return false;
    trials_[n] = std::move(trial);
    return true;
  }

  void find_valid_sizes() {
    const auto round_ranges_up = [&](bool rounds) {
      for (SketchLaunch& launch : sketch_.launches) launch.rounds_range_up = rounds;
    };
    const bool has_groups = std::ranges::any_of(
        sketch_.launches, [](const SketchLaunch& launch) { return !launch.group.empty(); });
    const std::int64_t odd = step_ + step_ / 2 + 3;
    round_ranges_up(true);
    if (!is_right_at(odd)) {
      round_ranges_up(false);
      if (has_groups || !is_right_at(odd)) sketch_.multiple_of = step_;
    }
    if (!is_right_at(step_)) {
      sketch_.min = 2 * step_;
    } else if (sketch_.multiple_of == 1 && !is_right(attempt_(sketch_, 1, trial_budget), 1)) {
      sketch_.min = step_;
    }
  }

  Sketch& sketch_;
  const Try& attempt_;
  std::int64_t step_;
  Trials trials_;
  std::size_t known_faults_ = 0;  ///< that mending left
};

}  // namespace

void measure_sizes(Sketch& sketch, const Try& attempt) { Sizer(sketch, attempt).measure(); }

}  // namespace clcompare
