#include "cli/measuring.hpp"

#include <algorithm>

#include "clcompare/core/child_process.hpp"
#include "clcompare/core/host.hpp"
#include "clcompare/plan/devices.hpp"
#include "clcompare/result/file.hpp"
#include "clcompare/trace/trace.hpp"
#include "cli/outputs.hpp"
#include "cli/progress.hpp"

namespace clcompare {
namespace {

/// Empty if the user has no such folder.
std::filesystem::path cache_folder(const char* name) {
  std::filesystem::path root = environment_value("XDG_CACHE_HOME");
  if (!root.is_absolute()) root = std::filesystem::path(environment_value("HOME")) / ".cache";
  return root.is_absolute() ? root / "clcompare" / name : "";
}

/// By the name that a capture gives to the expected outputs, which every one of its jobs has.
bool is_captured(const Job& job) {
  return std::ranges::any_of(files_read_by(job), [](const std::filesystem::path& path) {
    return path.string().ends_with(".expected.bin");
  });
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
    // Once the file is so large that saving takes a while, it gets a hundredth of the time.
    constexpr std::size_t few_cases = 50;
    const bool is_due =
        result.cases.size() <= few_cases || since_save_.elapsed_s() > 100 * last_save_s_;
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

}  // namespace

void open_devices_and_warn(Workers& workers, const std::vector<std::string>& terms,
                           const Arguments& arguments, Result& result, EmptyPlatforms mention) {
  const auto warn = [&] { std::ranges::for_each(result.warnings, print_notice); };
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
    if (!job.built_in)
      files.push_back(
          {job.name, storable_path(job.typed_path), job.typed_path, "", is_captured(job)});
  }
  return files;
}

void require_a_device_for_each_job(const RunPlan& plan, const Result& result) {
  if (result.devices.front().type != DeviceType::native) return;
  for (const auto& job : plan.jobs) {
    if (job.built_in || job.has_native_function) continue;
    throw NoDeviceError(job.name + " has no [native] function, so it needs an OpenCL device");
  }
}

Workers workers_from(const Arguments& arguments) {
  return Workers(timeout_from(arguments), parallel_builds_from(arguments));
}

Measurement::Measurement(ResultKind kind, const Arguments& arguments, const std::vector<Job>& jobs,
                         const std::vector<std::string>& warnings)
    : result{.kind = kind,
             .tool = describe_tool(arguments),
             .complete = false,
             .jobs = job_files_of(jobs)},
      arguments_(arguments),
      destinations_(checked_destinations(arguments, inputs_of(arguments, jobs))) {
  for (const Job& job : jobs) {
    if (!job.size.meaning.empty()) result.size_meanings[job.name] = job.size.meaning;
  }
  describe_machine(result);
  std::ranges::copy(warnings, std::back_inserter(result.warnings));
}

void Measurement::measure(Workers& workers, const std::vector<std::string>& device_terms,
                          const Steps& steps) {
  const bool is_of_program = !arguments_.program.empty();
  try {
    open_devices_and_warn(workers, device_terms, arguments_, result);
    Bench bench(workers, cache_folder("tuning"));
    const ProgressBar bar;
    Autosave autosave(destinations_);
    const auto save = [&] {
      if (result.jobs.empty() && !is_of_program) return autosave.save(result);
      Result withheld = result;
      withhold_program_data(withheld);
      autosave.save(withheld);
    };
    steps(bench, {std::bind_front(&ProgressBar::show, &bar), save});
    result.complete = true;
    if (!bench.unsaved_outputs().empty())
      throw InputError("--save-outputs: " + join(bench.unsaved_outputs(), "; "));
  } catch (const std::exception&) {
    // A program's trace is worth a report even with no case.
    if (outcomes(result).empty() && !is_of_program) throw;
    early_end_ = std::current_exception();
  }
  workers.restart();
  if (is_of_program) withhold_program_data(result);
}

KeptRoofs Measurement::kept_roofs() const { return {cache_folder("roofs"), result}; }

int Measurement::report() const {
  try {
    deliver(destinations_, {{"", result}}, terminal_style(arguments_));
  } catch (const InputError& error) {
    if (!early_end_) throw;
    print_notice(error.what());  // A terminal that was closed takes no report.
  }
  if (early_end_) std::rethrow_exception(early_end_);
  return std::ranges::any_of(outcomes(result), is_failure) ? 1 : 0;
}

}  // namespace clcompare
