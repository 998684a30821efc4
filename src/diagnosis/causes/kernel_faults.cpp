#include <limits>

#include <fmt/core.h>

#include "clcompare/core/units.hpp"
#include "diagnosis/line_rules.hpp"

namespace clcompare {

std::vector<Finding> faults_in(const Inspection& inspection) {
  std::vector<Finding> causes;
  for (const KernelFault& fault : inspection.faults) {
    Finding& cause =
        causes.emplace_back(Finding{.evidence = fault.example,
                                    .kernel = inspection.kernel,
                                    .file = fault.file,
                                    .lines = fault.lines,
                                    .weight_s = std::numeric_limits<double>::infinity()});
    if (fault.size)
      cause.evidence += fmt::format(" That is in a whole run at n = {}.", format_size(*fault.size));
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
    } else if (fault.kind == FaultKind::unawaited_copy) {
      cause.code = FindingCode::unawaited_copy;
      cause.message =
          fmt::format("`{}` never waits for its copy to `{}`, so the data may not arrive.",
                      inspection.kernel, fault.array);
      cause.advice =
          "Keep the event that the copy returns, and let every work-item pass it to "
          "wait_group_events before the kernel ends.";
    } else {
      cause.code = FindingCode::data_race;
      cause.message = fmt::format(
          "Work-items of `{}` race for `{}`, so its output depends on which comes first.",
          inspection.kernel, fault.array);
      cause.advice =
          "Write to a second buffer, give each work-item its own element, or use an atomic "
          "function. For two work-items of one group, a barrier() between the accesses will do, if "
          "it has the fence flag of that memory.";
    }
  }
  return causes;
}

}  // namespace clcompare
