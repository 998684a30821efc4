#pragma once

#include <string>

#include "clcompare/analysis/predict.hpp"
#include "clcompare/job/job.hpp"

namespace clcompare {

struct JobDemand {
  Demand demand;
  std::string warning;              ///< if its kernels may do more than is counted
  bool assumes_all_passes = false;  ///< of a loop with `until`
};

/// What a job asks of a device. The simulator counts a user's kernels, unless their arithmetic is
/// given. Throws an InputError if neither it, the job nor `given` tells the work.
JobDemand demand_of_job(const Job& job, const Choice& choice, const GivenWork& given,
                        double timeout_s);

}  // namespace clcompare
