#include <cmath>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "diagnosis/rules.hpp"

namespace clcompare {
namespace {

std::optional<Finding> startup_cost(const Examined& subject) {
  const Case& measured = subject.measured;
  const double before_s = startup_s(measured);
  const auto cold = compare_with_baseline(subject.index, measured, Scenario::cold);
  const auto warm = compare_with_baseline(subject.index, measured, Scenario::round_trip);
  if (before_s <= subject.total_s || (cold && cold->speedup > 1)) return std::nullopt;

  // It is in none of the timed figures, so it never comes before a cause that is.
  Finding cause{.code = FindingCode::startup_cost,
                .gain = (before_s + subject.total_s) / subject.total_s};
  cause.gain_kind = GainKind::ratio;
  cause.seconds = before_s;
  cause.message = "A program that runs this once spends longer starting OpenCL than working.";
  cause.evidence =
      fmt::format("The context takes {} and the build {}{}, against {} for a warm round trip.",
                  format_seconds(measured.context_s), format_seconds(measured.build_s),
                  measured.first_run_s > 0.01 * before_s
                      ? ", and the first run adds " + format_seconds(measured.first_run_s)
                      : "",
                  format_seconds(subject.total_s));
  if (warm && warm->standing == Comparison::Standing::ahead) {
    cause.evidence += fmt::format(" {:.0f} round trips repay it.",
                                  std::ceil(before_s / (warm->baseline_s - warm->device_s)));
  }
  cause.advice =
      "Call clCreateContext and clBuildProgram once and reuse them. To skip the build next time, "
      "save CL_PROGRAM_BINARIES and load it with clCreateProgramWithBinary.";
  return cause;
}

}  // namespace

const Rule startup_cost_rule{startup_cost};

}  // namespace clcompare
