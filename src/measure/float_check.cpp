// A value near zero is either what was left when large terms cancelled, and may then be off by
// their rounding, or a small result in its own right. One fact tells the two apart: rounding does
// not pick on small values. If it has moved those by some amount, it has moved larger ones by as
// much.

#include "measure/float_check.hpp"

#include <cfloat>
#include <cmath>
#include <vector>

#include "measure/lane.hpp"

namespace clcompare {
namespace {

/// How far one error of rounding may exceed the largest that is seen in other values.
constexpr double noise_margin = 8;

/// A value that is off by this share of itself has lost some digits, and is not just another value.
constexpr double slight_share = 0.01;

enum class Closeness {
  close,         ///< on its own scale
  within_lane,   ///< only if it was made of terms as large as its lane's other values
  within_array,  ///< only if those were as large as the other lanes' values
  far
};

/// What may go wrong in the change that a kernel makes in place.
struct ChangeRoom {
  double roundings;  ///< of the value itself
  double share;      ///< of the change
};
constexpr ChangeRoom room_of_one{8, 0.1};
constexpr ChangeRoom room_on_average{1, 0.02};

/// One lane of the arrays, and the bounds on each of its values.
class LaneCheck {
 public:
  LaneCheck(const Lane& expected, std::span<const std::byte> got, std::optional<double> rtol,
            const History& history)
      : expected_(expected),
        got_(expected.of(got)),
        before_(expected.of(history.before)),
        is_in_place_(history.is_in_place),
        scale_(scale_of(expected, before_)),
        rtol_(rtol.value_or(default_rtol(expected.scalar))),
        underflow_(underflow_of(expected.scalar)),
        rounding_(epsilon_of(expected.scalar) *
                  std::sqrt(std::max<std::size_t>(history.launches, 1))) {
    if (rtol) scale_.holds_whole_numbers = false;
    if (rtol || !is_in_place_) return;
    // A change that is itself no more than rounding cannot be held to anything.
    const double change = typical_change(before_, expected_);
    if (change > 2 * rounding_ * scale_.median) typical_change_ = change;
    is_change_biased_ = typical_change_ > 0 && is_change_off_on_average();
  }

  const LaneScale& scale() const { return scale_; }
  const Lane& expected() const { return expected_; }
  const Lane& got() const { return got_; }
  double size_at(std::int64_t i) const { return std::abs(expected_[i]); }
  double gap_at(std::int64_t i) const { return std::abs(got_[i] - expected_[i]); }

  Closeness closeness(std::int64_t i, double array_scale) const {
    if (std::memcmp(got_.address_of(i), expected_.address_of(i), got_.width_bytes()) == 0)
      return Closeness::close;
    const double size = size_at(i);
    const double gap = gap_at(i);
    if (gap == 0) return Closeness::close;
    if (size < scale_.bits_below && gap < scale_.bits_below) return Closeness::far;
    if (!std::isfinite(gap))
      return std::isnan(size) && std::isnan(got_[i]) ? Closeness::close : Closeness::far;
    const bool is_exact = scale_.holds_whole_numbers && size * epsilon_of(got_.scalar) <= 2;
    if ((is_exact && gap >= 1) || misses_change(i)) return Closeness::far;

    // A marker widens the bound of no value that is smaller than itself.
    const auto bound = [&](double terms) {
      return rtol_ * (size + std::max(terms, std::min(size, scale_.median)));
    };
    // A zero has no scale of its own.
    if (gap <= bound(size < underflow_ ? scale_.of_results : scale_.of_smallest))
      return Closeness::close;
    if (gap <= bound(scale_.of_results))
      return is_rounding_of_former_value(i) ? Closeness::close : Closeness::within_lane;
    return gap <= bound(array_scale) ? Closeness::within_array : Closeness::far;
  }

 private:
  /// In place, the value that was there is one of the terms.
  bool is_rounding_of_former_value(std::int64_t i) const {
    return is_in_place_ && gap_at(i) <= room_of_one.roundings * rounding_ * std::abs(before_[i]);
  }

  double room_at(std::int64_t i, const ChangeRoom& room, double change) const {
    return room.roundings * rounding_ * std::max(size_at(i), scale_.of_smallest) +
           room.share * change;
  }

  bool misses_change(std::int64_t i) const {
    if (typical_change_ == 0) return false;
    const double change = std::abs(expected_[i] - before_[i]);
    return gap_at(i) > (is_change_biased_
                            ? room_at(i, room_on_average, change)
                            : room_at(i, room_of_one, std::max(change, typical_change_)));
  }

  /// Errors of rounding go either way, while a step that is too short falls short everywhere.
  bool is_change_off_on_average() const {
    double excess = 0;
    double room = 0;
    const std::int64_t count = expected_.size();
#pragma omp parallel for reduction(+ : excess, room) if (count > 10000)
    for (std::int64_t i = 0; i < count; ++i) {
      const double change = expected_[i] - before_[i];
      const double error = got_[i] - expected_[i];
      if (change == 0 || !std::isfinite(change + error)) continue;
      excess += change > 0 ? error : -error;
      room += room_at(i, room_on_average, std::abs(change));
    }
    return std::abs(excess) > room;
  }

  Lane expected_;
  Lane got_;
  Lane before_;
  bool is_in_place_;
  LaneScale scale_;
  double rtol_;
  double underflow_;
  double rounding_;            ///< relative to a value, over all launches
  double typical_change_ = 0;  ///< 0 unless the lane is judged by its change
  bool is_change_biased_ = false;
};

/// What one quick pass over a lane shows.
struct Survey {
  std::int64_t not_close = 0;
  double largest_gap = 0;
  double rounding_noise = 0;  ///< the largest gap of a value that is close
};

Survey survey(const LaneCheck& lane) {
  std::int64_t not_close = 0;
  double largest_gap = 0;
  double rounding_noise = 0;
  const std::int64_t count = lane.expected().size();
#pragma omp parallel for reduction(+ : not_close) reduction(max : largest_gap, rounding_noise) if (count > 10000)
  for (std::int64_t i = 0; i < count; ++i) {
    const bool is_close = lane.closeness(i, 0) == Closeness::close;
    const double gap = lane.gap_at(i);
    not_close += is_close ? 0 : 1;
    if (!std::isfinite(gap)) {
      if (!is_close) largest_gap = HUGE_VAL;
      continue;
    }
    largest_gap = std::max(largest_gap, gap);
    if (is_close) rounding_noise = std::max(rounding_noise, gap);
  }
  return {not_close, largest_gap, rounding_noise};
}

/// How far a lane's values are off, by their size.
class NoiseBySize {
 public:
  explicit NoiseBySize(const LaneCheck& lane) : noise_from_(octaves + 1) {
    std::vector<std::int64_t> counts(octaves);
    std::vector<double> largest_gaps(octaves);
    for (std::int64_t i = 0; i < lane.expected().size(); ++i) {
      const double size = lane.size_at(i);
      if (size == 0 || !std::isfinite(lane.gap_at(i))) continue;
      const int octave = octave_of(size);
      ++counts[octave];
      largest_gaps[octave] = std::max(largest_gaps[octave], lane.gap_at(i));
      ++values_;
      if (std::abs(lane.got()[i]) != size) ++moved_;
    }
    const std::int64_t enough = std::max<std::int64_t>(32, values_ / 20);
    for (int from = octaves - 1; from >= 0; --from) {
      if (counts[from] == 0) {
        noise_from_[from] = noise_from_[from + 1];
        continue;
      }
      for (std::int64_t octave = from, seen = 0; octave < octaves; ++octave) {
        if (seen >= (octave < from + near_octaves ? enough : fewest_witnesses)) break;
        noise_from_[from] = std::max(noise_from_[from], largest_gaps[octave]);
        seen += counts[octave];
      }
    }
  }

  /// Whether the next larger values are off by about as much.
  bool is_shared_by_larger(double size, double gap) const {
    const double larger = std::min(std::max(size, noise_margin * gap), DBL_MAX);
    return gap <= noise_margin * noise_from_[octave_of(larger) + 1];
  }

  /// Rounding moves the sizes of many values. A flipped sign moves none.
  bool is_widespread() const { return 10 * moved_ >= values_; }

 private:
  static constexpr int near_octaves = 6;  ///< beyond these, values are off by their own rounding
  static constexpr int fewest_witnesses = 16;
  static constexpr int lowest_exponent = DBL_MIN_EXP - DBL_MANT_DIG;
  static constexpr int octaves = DBL_MAX_EXP - lowest_exponent;
  static int octave_of(double size) { return std::ilogb(size) - lowest_exponent; }

  std::vector<double> noise_from_;  ///< the largest gap among enough values, from each octave up
  std::int64_t values_ = 0;
  std::int64_t moved_ = 0;
};

WrongNumbers find_wrong_in_lane(const LaneCheck& lane, double array_scale,
                                double noise_of_other_lanes) {
  const NoiseBySize noise(lane);
  const auto is_rounding = [&](Closeness closeness, double size, double gap) {
    if (closeness == Closeness::within_lane) return noise.is_shared_by_larger(size, gap);
    // A lane that holds nothing but what rounding has left over would have both signs.
    const bool may_be_left_over = !lane.scale().has_one_sign;
    return noise.is_widespread() && gap <= noise_margin * noise_of_other_lanes &&
           (may_be_left_over || gap <= slight_share * lane.scale().median);
  };
  WrongNumbers wrong;
  WrongNumbers slightly_off;
  const std::int64_t count = lane.expected().size();
  for (std::int64_t i = 0; i < count; ++i) {
    const Closeness closeness = lane.closeness(i, array_scale);
    if (closeness == Closeness::close) continue;
    const double size = lane.size_at(i);
    const double gap = lane.gap_at(i);
    if (closeness != Closeness::far && is_rounding(closeness, size, gap)) continue;
    const bool is_slight = closeness != Closeness::far && gap <= slight_share * size;
    (is_slight ? slightly_off : wrong)
        .add({1, std::isnan(size) ? 1 : 0, lane.expected().place_of(i)});
  }
  // A few values may have cancelled further than any that could vouch for them.
  if (wrong.count > 0 || slightly_off.count > std::max<std::int64_t>(4, count / 1000))
    wrong.add(slightly_off);
  return wrong;
}

}  // namespace

double default_rtol(Scalar scalar) {
  if (scalar == Scalar::f16) return 4e-3;
  return scalar == Scalar::f32 ? 1e-5 : 1e-11;
}

WrongNumbers find_wrong_floats(ElementType type, std::span<const std::byte> got,
                               std::span<const std::byte> expected, std::optional<double> rtol,
                               const History& history) {
  std::vector<LaneCheck> lanes;
  std::vector<Survey> surveys;
  std::vector<double> scales;
  const std::int64_t period = count_lanes(type, expected);
  for (Lane lane{type.scalar, expected, 0, period}; lane.first < period; ++lane.first) {
    if (lane.is_padding(type)) continue;
    surveys.push_back(survey(lanes.emplace_back(lane, got, rtol, history)));
    if (lanes.back().scale().of_results > 0) scales.push_back(lanes.back().scale().of_results);
  }
  std::ranges::sort(scales);
  const double array_scale = scales.empty() ? 0 : scales[scales.size() / 2];

  WrongNumbers wrong{.largest_atol = rtol.value_or(default_rtol(type.scalar)) * array_scale};
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    wrong.add({.largest_gap = surveys[i].largest_gap});
    if (surveys[i].not_close == 0) continue;
    double noise_of_others = 0;
    for (const Survey& other : surveys) {
      if (&other != &surveys[i]) noise_of_others = std::max(noise_of_others, other.rounding_noise);
    }
    wrong.add(find_wrong_in_lane(lanes[i], array_scale, noise_of_others));
  }
  return wrong;
}

}  // namespace clcompare
