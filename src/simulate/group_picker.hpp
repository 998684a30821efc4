#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "simulate/oclgrind.hpp"

namespace clcompare::simulate {

/// Hands out each group of a launch once, by its index.
class GroupPicker {
 public:
  explicit GroupPicker(oclgrind::Size3 groups) : groups_(groups) {}

  std::int64_t total() const {
    return static_cast<std::int64_t>(groups_.x * groups_.y * groups_.z);
  }
  bool has_more() const { return std::ssize(taken_) < total(); }

  /// False if it has been handed out already.
  bool take(std::int64_t index) { return taken_.insert(index).second; }

  /// These lie evenly over the range, in each dimension, however many are taken.
  std::int64_t draw() {
    // Multiples of these numbers fill a cube more evenly than random points do.
    constexpr std::array steps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    std::int64_t index = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double fraction = std::fmod(0.5 + static_cast<double>(draws_) * steps[axis], 1);
      const auto extent = static_cast<std::int64_t>(groups_[axis]);
      index = index * extent + static_cast<std::int64_t>(fraction * static_cast<double>(extent));
    }
    ++draws_;
    while (!take(index)) index = (index + 1) % total();
    return index;
  }

 private:
  oclgrind::Size3 groups_;
  std::unordered_set<std::int64_t> taken_;
  std::int64_t draws_ = 0;
};

}  // namespace clcompare::simulate
