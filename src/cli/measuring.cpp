#include "cli/measuring.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/inspections.hpp"
#include "clcompare/core/child_process.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/plan/devices.hpp"
#include "clcompare/result/file.hpp"
#include "clcompare/trace/trace.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"

namespace clcompare {
namespace {

std::filesystem::path tuning_cache_folder() {
  std::filesystem::path root = environment_value("XDG_CACHE_HOME");
  if (!root.is_absolute()) root = std::filesystem::path(environment_value("HOME")) / ".cache";
  return root.is_absolute() ? root / "clcompare" / "tuning" : "";
}

/// Keeps the --json file up to date, so that a kill loses no finished case.
class Autosave {
 public:
  explicit Autosave(const Destinations& destinations) {
    const auto json = destinations.find("json");
    std::error_code ignored;
    if (json != destinations.end() && json->second != "-" &&
        !std::filesystem::is_other(json->second, ignored)) {
      path_ = json->second;
    }
  }

  void save(const Result& result) {
    // Once the file is so large that saving takes a while, it gets a thirtieth of the time.
    constexpr std::size_t few_cases = 50;
    const bool is_due =
        result.cases.size() <= few_cases || since_save_.elapsed_s() > 30 * last_save_s_;
    if (path_.empty() || !is_due) return;
    try {
      last_save_s_ = seconds_taken([&] { write_file_atomically(path_, render_json(result)); });
      since_save_ = {};
    } catch (const InputError&) {
      path_.clear();  // The run goes on, and the last write will report the cause.
    }
  }

 private:
  std::filesystem::path path_;
  double last_save_s_ = 0;
  Stopwatch since_save_;
};

void require_a_device_for_each_job(const RunPlan& plan, const Result& result) {
  if (result.devices.front().type != DeviceType::native) return;
  for (const auto& job : plan.jobs) {
    if (job.built_in || job.has_native_function) continue;
    throw NoDeviceError(job.name + " has no [native] function, so it needs an OpenCL device");
  }
}

void measure(const Arguments& arguments, const Measurement& measurement,
             const Destinations& destinations, Result& result) {
  Workers workers(timeout_from(arguments), parallel_builds_from(arguments));
  open_devices_and_warn(workers, measurement.device_terms, arguments, result);

  Bench bench(workers, tuning_cache_folder());
  const ProgressBar bar;
  Autosave autosave(destinations);
  const Observer observer{
      [&](double share_done, const std::string& activity) { bar.show(share_done, activity); },
      [&] {
        if (!measurement.is_of_program) return autosave.save(result);
        Result withheld = result;
        withhold_program_data(withheld);
        autosave.save(withheld);
      }};
  measurement.run(workers, bench, result, observer);
  result.complete = true;
  if (!bench.unsaved_outputs().empty())
    throw InputError("--save-outputs: " + join(bench.unsaved_outputs(), "; "));
}

/// The statuses of what the command was asked for: its cases, or the probes of `roofs`.
std::vector<Status> outcomes(const Result& result) {
  std::vector<Status> statuses;
  for (const Case& measured : result.cases) statuses.push_back(measured.status);
  if (result.kind != ResultKind::roofs) return statuses;
  for (const Device& device : result.devices) {
    for (const ProbeOutcome& probe : device.roofs.probes) statuses.push_back(probe.status);
  }
  return statuses;
}

void suggest_inspecting(const Measurement& measurement, const Result& result) {
  for (const Job& job : measurement.jobs) {
    const auto failed = std::ranges::find_if(result.cases, [&](const Case& measured) {
      return measured.key.workload == job.name && may_have_fault(measured);
    });
    if (job.built_in || failed == result.cases.end()) continue;
    tell(fmt::format(
        "to look for the line with an overrun or a race, run: clcompare inspect {}{}{}",
        as_shell_word(job.typed_path),
        job.variants.size() > 1 ? " --variant " + as_shell_word(failed->key.variant) : "",
        failed->has_n ? " --size " + format_size(failed->key.size) : ""));
  }
}

}  // namespace

void open_devices_and_warn(Workers& workers, const std::vector<std::string>& terms,
                           const Arguments& arguments, Result& result, EmptyPlatforms mention) {
  const auto warn = [&] { std::ranges::for_each(result.warnings, tell); };
  turn_interrupts_into_exceptions();
  try {
    open_devices(workers, terms, arguments.value("baseline"), mention, result);
  } catch (const NoDeviceError&) {
    warn();
    throw;
  }
  warn();
}

std::vector<JobFile> job_files_of(const std::vector<Job>& jobs) {
  std::vector<JobFile> files;
  for (const Job& job : jobs) {
    if (!job.built_in) files.push_back({job.name, storable_path(job.typed_path), job.typed_path});
  }
  return files;
}

Measurement measurement_of(const Arguments& arguments, const RunPlan& plan) {
  return {
      .device_terms = device_terms_from(arguments),
      .jobs = plan.jobs,
      .job_files = job_files_of(plan.jobs),
      .warnings = notes_on_sizes(plan),
      .run = [plan](Workers& /*workers*/, Bench& bench, Result& result, const Observer& observer) {
        require_a_device_for_each_job(plan, result);
        run_plan(plan, bench, result, observer);
      }};
}

int measure_and_report(const Arguments& arguments, const Measurement& measurement) {
  const auto destinations = checked_destinations(arguments, inputs_of(arguments, measurement.jobs));
  std::vector<LabelledResult> runs(1);
  auto& result = runs.front().result;
  result.kind = measurement.kind;
  result.jobs = measurement.job_files;
  result.tool = describe_tool(arguments);
  result.complete = false;
  describe_machine(result);
  std::ranges::copy(measurement.warnings, std::back_inserter(result.warnings));

  // Whatever ends the run early, the cases that are finished get reported first.
  std::exception_ptr early_end;
  try {
    measure(arguments, measurement, destinations, result);
  } catch (const std::exception&) {
    if (outcomes(result).empty() && !measurement.complete) throw;
    early_end = std::current_exception();
  }
  if (measurement.complete) measurement.complete(result);
  if (measurement.is_of_program) withhold_program_data(result);
  draw_conclusions(result);
  auto style = terminal_style(arguments);
  style.findings = result.kind == ResultKind::explain;
  try {
    deliver(destinations, runs, style);
  } catch (const InputError& error) {
    if (!early_end) throw;
    tell(error.what());  // A terminal that was closed takes no report.
  }
  if (early_end) std::rethrow_exception(early_end);
  if (result.kind == ResultKind::run) suggest_inspecting(measurement, result);
  return std::ranges::any_of(outcomes(result), is_failure) ? 1 : 0;
}

}  // namespace clcompare
