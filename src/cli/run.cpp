#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/whole_programs.hpp"

namespace clcompare {
namespace {

void suggest_inspecting(const std::vector<Job>& jobs, const Result& result) {
  for (const Job& job : jobs) {
    const auto failed = std::ranges::find_if(result.cases, [&](const Case& measured) {
      return measured.key.workload == job.name && may_have_fault(measured);
    });
    if (job.built_in || failed == result.cases.end()) continue;
    print_notice(fmt::format(
        "to look for the line with an overrun or a race, run: clcompare inspect {}{}{}",
        as_shell_word(job.typed_path),
        job.variants.size() > 1 ? " --variant " + as_shell_word(failed->key.variant) : "",
        failed->has_n ? " --size " + format_size(failed->key.size) : ""));
  }
}

int run_jobs(const Arguments& arguments) {
  if (!arguments.program.empty()) return compare_devices_on_program(arguments);
  refuse_options_of_programs(arguments, whole_program_options());
  RunPlan plan = plan_from(arguments);
  const auto device_terms = device_terms_from(arguments);
  Measurement measurement(ResultKind::run, arguments, plan.jobs, notes_on_sizes(plan));
  Result& result = measurement.result;
  plan.kept_roofs = measurement.kept_roofs();
  Workers workers = workers_from(arguments);
  measurement.measure(workers, device_terms, [&](Bench& bench, const Observer& observer) {
    require_a_device_for_each_job(plan, result);
    run_plan(plan, bench, result, observer);
  });
  draw_conclusions(result);
  const int exit_code = measurement.report();
  suggest_inspecting(plan.jobs, result);
  return exit_code;
}

}  // namespace

Command run_command() {
  auto options = measuring_options();
  std::ranges::copy(whole_program_options(), std::back_inserter(options));
  return {.name = "run",
          .operands = "[WORKLOAD or JOB.toml]...",
          .summary =
              "Measures workloads or your own job files. With none named, the built-in suite. With "
              "`-- PROGRAM [ARGUMENT]...` at the end, it runs that program several times on each "
              "OpenCL device, and says which wins.",
          .options = options,
          .examples = {"clcompare --device all", "clcompare --device all -- ./program input.dat",
                       "clcompare vector-add --size 1k..64Mi --transfer pinned,pageable",
                       "clcompare matmul --size 2048 --precision both --variant naive,tuned",
                       "clcompare my.toml --json result.json --html result.html"},
          .run = run_jobs,
          .takes_program = true};
}

}  // namespace clcompare
