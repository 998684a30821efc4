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
      cause.advice =
          "Test the index before this line, as in `if (i >= n) return;`, or make the array as long "
          "as the kernel takes it to be.";
    } else {
      cause.code = FindingCode::data_race;
      cause.message = fmt::format(
          "Work-items of `{}` race for `{}`, so its output depends on which comes first.",
          inspection.kernel, fault.array);
      cause.advice =
          "Within a work-group, put a barrier() between the two accesses. Otherwise write to a "
          "second "
          "buffer, give each work-item its own element, or use an atomic function.";
    }
  }
  return causes;
}

}  // namespace clcompare
