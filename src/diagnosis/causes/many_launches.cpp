#include <fmt/core.h>

#include "clcompare/analysis/symptoms.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

std::optional<Finding> many_launches(const Examined& subject) {
  constexpr double many = 20;
  double launches = 0;
  for (const LaunchShape& launch : subject.measured.launches) launches += launch.count;
  const double launches_s = fixed_costs(subject.device, subject.measured).launches_s;
  if (launches < many || 2 * launches_s < subject.kernel_s) return std::nullopt;

  // Where launches make the job too small, this names the cure, so it comes first.
  const bool decides =
      is_too_small(subject.index, subject.measured) && 2 * launches_s >= subject.total_s;
  Finding cause{.code = FindingCode::many_launches,
                .seconds = launches_s,
                .weight_s = decides ? subject.total_s : launches_s,
                .fault = "many short launches"};
  cause.message = fmt::format(
      "The job makes {:.0f} launches, and each does too little to repay the cost of starting it.",
      launches);
  cause.evidence = fmt::format(
      "A launch lasts {} on average, and about {} of that is the launch itself.",
      format_seconds(subject.kernel_s / launches), format_seconds(launches_s / launches));
  cause.advice =
      "Do more in each launch. If a work-item needs only its own results from the pass before, "
      "move the loop of [repeat] into the kernel. Otherwise join kernels that follow each other, "
      "or give each launch more data.";
  if (subject.measured.passes > 1) {
    cause.advice +=
        " The host also waits after each pass to read the value of `until`, so run several steps "
        "between those reads.";
  }
  return cause;
}

}  // namespace

const Rule many_launches_rule{many_launches};

}  // namespace clcompare
