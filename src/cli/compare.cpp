#include <algorithm>
#include <map>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/edits.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"
#include "cli/whole_programs.hpp"

namespace clcompare {
namespace {

/// Whether A's output varies, or a version was held against A on no device and at no size.
bool leaves_an_edit_unchecked(const Result& result) {
  std::map<std::string, bool> was_compared;
  for (const EditComparison& comparison : result.comparisons) {
    if (comparison.verdict == EditVerdict::not_comparable) return true;
    was_compared[comparison.b] |= comparison.speedup.has_value();
  }
  return std::ranges::any_of(was_compared, [](const auto& version) { return !version.second; });
}

/// All versions have A's workload, so a B with a job of its own is told apart by its variant.
std::vector<JobFile> job_files_of_versions(const ComparePlan& plan) {
  const Job& first = plan.versions.front().job;
  std::vector<JobFile> files = job_files_of({first});
  for (const Version& version : plan.versions) {
    const Job& job = version.job;
    if (job.built_in || job.locator == first.locator) continue;
    files.push_back({first.name, storable_path(job.typed_path), job.typed_path, version.label});
  }
  return files;
}

int compare(const Arguments& arguments) {
  if (arguments.has(run_option) || arguments.has("replace") || !arguments.program.empty())
    return compare_program_versions(arguments);
  refuse_options_of_programs(arguments, program_version_options());
  RunPlan settings = settings_from(arguments);
  const ComparePlan plan = plan_comparison(arguments.operands, settings);
  std::vector<std::string> warnings = check_compare_plan(plan);
  const auto device_terms =
      arguments.has("device") ? device_terms_from(arguments) : std::vector<std::string>();
  if (device_terms == std::vector<std::string>{native_id})
    throw InputError("--device: native runs no kernel, so compare needs an OpenCL device");
  std::vector<Job> jobs(plan.versions.size());
  std::ranges::transform(plan.versions, jobs.begin(), &Version::job);
  settings.jobs = {jobs.front()};
  std::ranges::copy(notes_on_sizes(settings), std::back_inserter(warnings));

  Measurement measurement(ResultKind::compare, arguments, jobs, warnings);
  Result& result = measurement.result;
  result.jobs = job_files_of_versions(plan);
  Workers workers = workers_from(arguments);
  measurement.measure(workers, device_terms, [&](Bench& bench, const Observer& observer) {
    std::erase_if(result.devices, [](const Device& device) { return device.id == native_id; });
    compare_versions(plan, workers, bench, result, observer);
  });
  draw_conclusions(result);
  const int exit_code = measurement.report();
  return leaves_an_edit_unchecked(result) ? 1 : exit_code;
}

}  // namespace

Command compare_command() {
  std::vector<Option> options{
      {"device", "LIST", "as for `run`; by default the GPUs, or else the first OpenCL device"},
      {"size", "SIZES", "n, a comma list or a range; by default A's [size] default"},
      {"variant", "LIST", "with one job, the variants to compare; else the one to compare in"},
      {"precision", "NAME", "f32 or f64; by default A's own"},
      measuring_option("local"),
      {"quick", "", "stop sampling after half a second, where the default is two"},
      measuring_option("no-tune"),
      {"no-roofs", "", "changes nothing, since compare measures no roofs"},
      measuring_option("timeout"),
      {"detail", "", "for a program, show every kernel and every output"}};
  std::ranges::copy(program_version_options(), std::back_inserter(options));
  for (const auto& option : format_options({"json", "csv", "markdown", "html"}))
    options.push_back(option);
  return {.name = "compare",
          .operands = "A.toml or WORKLOAD [B.cl or B.toml]...",
          .summary =
              "Says whether an edit is faster, and its output the same. A .cl file takes the "
              "place of A's source. With one job alone, it compares the job's variants. With --run "
              "or --replace, it compares whole programs.",
          .options = options,
          .examples = {"clcompare compare job.toml new.cl",
                       "clcompare compare old.toml new.toml --size 1Mi --device gpu",
                       "clcompare compare matmul --variant naive,tuned --size 1024",
                       "clcompare compare --run './old input.dat' --run './new input.dat'",
                       "clcompare compare --replace blur=new.cl -- ./program input.dat"},
          .run = compare,
          .takes_program = true};
}

}  // namespace clcompare
