#include <limits>

#include <fmt/core.h>

#include "diagnosis/line_rules.hpp"

namespace clcompare {

std::vector<Cause> faults_in(const Inspection& inspection) {
  std::vector<Cause> causes;
  for (const KernelFault& fault : inspection.faults) {
    Cause& cause = causes.emplace_back(Cause{.weight_s = std::numeric_limits<double>::infinity(),
                                             .evidence = fault.example,
                                             .kernel = inspection.kernel,
                                             .file = fault.file,
                                             .lines = fault.lines});
    if (fault.kind == FaultKind::out_of_bounds) {
      cause.code = FindingCode::out_of_bounds;
      cause.message =
          fmt::format("`{}` goes outside the array `{}`, so its output cannot be trusted.",
                      inspection.kernel, fault.array);
      cause.advice = fmt::format(
          "Test the whole index, with all that is added to it, against 0 and the length of `{}` "
          "before the access. Or make the array as long as the kernel takes it to be.",
          fault.array);
    } else if (fault.kind == FaultKind::split_barrier) {
      cause.code = FindingCode::split_barrier;
      cause.message = fmt::format(
          "Only some work-items of `{}` reach a barrier, so it may hang or give wrong results.",
          inspection.kernel);
      cause.advice =
          "Every work-item of a group must reach each barrier. Move it out of the branch, and let "
          "those with nothing to do skip their work, and not return early.";
    } else {
      cause.code = FindingCode::data_race;
      cause.message = fmt::format(
          "Work-items of `{}` race for `{}`, so its output depends on which comes first.",
          inspection.kernel, fault.array);
      cause.advice =
          "Write to a second buffer, give each work-item its own element, or use an atomic "
          "function. For two work-items of one group, a barrier() between the accesses will do.";
    }
  }
  return causes;
}

}  // namespace clcompare
