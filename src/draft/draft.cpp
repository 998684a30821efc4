#include "clcompare/draft/draft.hpp"

#include "clcompare/core/units.hpp"
#include "clcompare/draft/missing_names.hpp"
#include "draft/mending.hpp"

namespace clcompare {
namespace {

/// With no trial, an array gets n elements for each dimension of its index.
void estimate_sizes(Sketch& sketch) {
  const std::int64_t step = smallest_size(sketch);
  for (const SketchLaunch& launch : sketch.launches) {
    if (!launch.group.empty()) sketch.multiple_of = step;
    for (const SketchArgument& argument : launch.arguments) {
      if (!argument.array) continue;
      SketchArray& array = sketch.arrays[*argument.array];
      const auto items = static_cast<double>(items_in(launch.group));
      array.count = array.parameter.kind == ParameterKind::local
                        ? power_of_n(0, items)
                        : power_of_n(std::max(1, array.use.power));
    }
  }
  sketch.sweep_from = step;
  sketch.default_size = 16 * step;
}

}  // namespace

DraftedJob draft_job(const DraftRequest& request, const TrialRunner& run) {
  const Try attempt = [&](const Sketch& sketch, std::int64_t n, std::int64_t budget) {
    return try_sketch(sketch, request.program, n, budget, run);
  };
  Sketch sketch = first_sketch(request.kernels);
  sketch.undefined_switches = undefined_switches(request.program);
  if (!request.untried_because.empty()) sketch.problems.push_back(request.untried_because);
  sketch.is_tried = request.untried_because.empty() && mend(sketch, attempt);
  if (sketch.is_tried) {
    measure_sizes(sketch, attempt);
  } else {
    estimate_sizes(sketch);
  }
  return {job_text_of(sketch, request.program), guesses_of(sketch), sketch.problems};
}

}  // namespace clcompare
