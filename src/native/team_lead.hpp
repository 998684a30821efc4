#pragma once

#include <cmath>

namespace clcompare::native {

/// Remembers that a routine ran far faster on every core than on fewer. More work then needs no
/// search of thread counts, in which each change of the team's size starts or ends threads.
class TeamLead {
 public:
  struct Run {
    int threads = 0;
    double time_s = 0;
  };

  /// Whether the lead was so wide that still fewer threads cannot win. `work` is 0 if unknown.
  bool note(double work, Run all, Run fewer) {
    // In a shorter run the team's own cost counts, and a longer one may have stalled.
    const bool tells = all.time_s >= 10e-6 && all.time_s < 1e-3;
    if (!tells || fewer.time_s < all.time_s * std::sqrt(1.0 * all.threads / fewer.threads))
      return false;
    least_work_ = work;
    fewer_work_per_s_ = work / fewer.time_s;
    return true;
  }

  /// Whether every core is still well ahead of the rate that fewer had. Other programs, or the end
  /// of a cache, undo that.
  bool holds(double work, double time_s) const {
    return least_work_ > 0 && work >= least_work_ && work / time_s > 1.3 * fewer_work_per_s_;
  }

 private:
  double least_work_ = 0;
  double fewer_work_per_s_ = 0;
};

}  // namespace clcompare::native
