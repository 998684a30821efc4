#include "clcompare/plan/fix.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/diagnosis/findings.hpp"
#include "cli/commands.hpp"
#include "cli/fix_program.hpp"
#include "cli/measuring.hpp"
#include "cli/patch_output.hpp"
#include "cli/whole_programs.hpp"

namespace clcompare {
namespace {

RunPlan plan_to_fix(const Arguments& arguments) {
  if (arguments.operands.size() != 1) {
    throw InputError(
        "fix needs one job file, as in `clcompare fix my.toml`, or a program, as in `clcompare fix "
        "-- ./program`; `clcompare init my.cl` drafts a job file");
  }
  RunPlan plan = plan_from(arguments);
  const Job& job = plan.jobs.front();
  if (job.built_in) {
    throw InputError(fmt::format(
        "{0} is built in, so it has no files to patch. Name a copy of cl/{0}/{0}.toml", job.name));
  }
  if (plan.sizes && plan.sizes->sizes.size() > 1) throw InputError("--size: fix takes one size");
  if (plan.variants.size() > 1) throw InputError("--variant: fix takes one variant");
  if (plan.precisions.size() > 1) throw InputError("--precision: fix takes f32 or f64");
  return plan;
}

int fix(const Arguments& arguments) {
  check_patch_destination(arguments);
  if (!arguments.program.empty()) return fix_program(arguments);
  refuse_options_of_programs(arguments, fix_program_options());
  const RunPlan plan = plan_to_fix(arguments);
  const auto device_terms =
      arguments.has("device") ? device_terms_from(arguments) : std::vector<std::string>();
  if (device_terms == std::vector<std::string>{native_id})
    throw InputError("--device: native runs no kernel, so fix needs an OpenCL device");

  Measurement measurement(ResultKind::fix, arguments, plan.jobs, notes_on_sizes(plan));
  Result& result = measurement.result;
  Workers workers = workers_from(arguments);
  PatchContents patch;
  measurement.measure(workers, device_terms, [&](Bench& bench, const Observer& observer) {
    std::erase_if(result.devices, [](const Device& device) { return device.id == native_id; });
    if (result.devices.empty()) throw NoDeviceError(no_device_advice());
    if (result.devices.size() > 1) {
      result.warnings.push_back(fmt::format(
          "The changes were tried only on {}. --device names another.", result.devices.front().id));
    }
    result.devices.resize(1);
    fix_job({plan, workers, bench, result, observer}, patch);
  });
  write_patch(arguments, patch, result);
  draw_conclusions(result);
  return measurement.report();
}

}  // namespace

Command fix_command() {
  std::vector<Option> options{
      {"patch", "FILE",
       "write the patch there; by default the first free of fix.patch, fix-2.patch"},
      {"device", "DEVICE", "the one to try changes on; by default a GPU, or else the first device"},
      {"size", "SIZE", "n; by default the job's own"},
      {"kernel", "LIST", "change only these kernels"},
      {"variant", "NAME", "the variant to change"},
      {"precision", "NAME", "f32 or f64; by default the job's own"},
      {"quick", "", "search for a third of the time"},
      measuring_option("timeout"),
      {"parallel-builds", "N",
       "prepare up to N changes at once; by default about one a core, up to 12"},
      {"detail", "", "list every change that was tried"}};
  std::ranges::copy(fix_program_options(), std::back_inserter(options));
  std::ranges::copy(format_options({"json", "markdown", "html"}), std::back_inserter(options));
  return {.name = "fix",
          .operands = "JOB.toml",
          .summary =
              "Tries changes to your kernels, and writes those that are faster and right as a "
              "patch. With `-- PROGRAM [ARGUMENT]...` at the end, it takes that program's "
              "costliest kernels. It never edits your files.",
          .options = options,
          .examples = {"clcompare fix my.toml", "clcompare fix -- ./program input.dat",
                       "clcompare fix --kernel blur --patch blur.patch -- ./program input.dat"},
          .run = fix,
          .takes_program = true};
}

}  // namespace clcompare
