#include "trace/capture/capture_folder.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include "clcompare/job/job.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "trace/capture/binary_source.hpp"
#include "trace/capture/job_text.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

// The first three kernels are costly, and up to three more with a tenth of the kernels' time each.
constexpr std::size_t always_costly_kernels = 3;
constexpr std::size_t most_costly_kernels = 6;
constexpr double least_costly_share = 0.1;

/// Each takes a compiler's pass over its whole source, and a simulation.
constexpr std::size_t most_captured_kernels = 256;

/// More than a program writes between two looks at the disk.
constexpr std::uintmax_t enough_free_bytes = 256 * mebi;

constexpr const char* default_folder_name = "capture";

/// The largest number, if that is unknown.
std::uintmax_t free_bytes_in(const fs::path& folder) {
  std::error_code ignored;
  const fs::space_info space = fs::space(folder, ignored);
  return space.capacity == 0 ? UINTMAX_MAX : space.available;
}

/// A reason that may be posted, and the details, which can quote the source, its options or the
/// data.
struct UnusableCapture : InputError {
  UnusableCapture(const std::string& reason, const std::exception& cause)
      : InputError(reason), details(cause.what()) {}
  std::string details;
};

/// One for each name.
std::vector<TracedKernel*> costly_kernels(Trace& trace, bool takes_all) {
  double all_s = 0;
  for (const TracedKernel& kernel : trace.kernels) all_s += kernel.total_s;
  std::vector<TracedKernel*> costly;
  for (TracedKernel& kernel : trace.kernels) {
    const bool is_costly =
        costly.size() < always_costly_kernels ||
        (kernel.total_s >= least_costly_share * all_s && costly.size() < most_costly_kernels);
    if ((takes_all || is_costly) &&
        std::ranges::count(costly, kernel.name, &TracedKernel::name) == 0)
      costly.push_back(&kernel);
    if (costly.size() > most_captured_kernels) {
      throw InputError(fmt::format(
          "the program launched more than the {} kernels that can be simulated. Give it an input "
          "that needs fewer, or name some with `clcompare inspect --kernel`",
          most_captured_kernels));
    }
  }
  return costly;
}

const StagedLaunch& launch_to_keep(const TracedKernel& kernel, const std::vector<KindTotal>& all,
                                   const std::vector<StagedLaunch>& staged, bool goes_by_counts) {
  std::vector<KindTotal> kinds;
  std::ranges::copy_if(all, std::back_inserter(kinds), [&](const KindTotal& kind) {
    return kind.note->kernel.data() == kernel.name && kind.device() == kernel.device;
  });
  if (goes_by_counts) {
    std::ranges::sort(kinds, {}, [](const KindTotal& kind) {
      return std::tuple(-kind.work_items, kind.log, kind.note->number);
    });
  }
  for (const KindTotal& kind : kinds) {
    if (kind.note->is_command_buffer) throw InputError("it ran in a command buffer");
    const StagedLaunch* launch = (goes_by_counts ? nearest_to_middle : most_typical)(staged, kind);
    if (launch != nullptr && !launch->problem.empty()) throw InputError(launch->problem);
    if (launch != nullptr) return *launch;
  }
  throw InputError(kernel.timed_launches == 0
                       ? "no launch of it was seen to finish"
                       : "other kernels took the room. Add --kernel " + kernel.name);
}

double weight_of(const StagedLaunch& launch, const std::string& kernel,
                 const std::vector<KindTotal>& kinds) {
  double weight = 0;
  for (const KindTotal& kind : kinds) weight += kind.kernel() == kernel ? kind.work_items : 0;
  for (const std::int64_t items : used_dimensions(launch.note.ranges.global))
    weight /= static_cast<double>(items);
  return weight;
}

std::string opened_device(Workers& workers, const Discovery& discovery, const Device& traced) {
  for (const FoundDevice& found : discovery.devices) {
    if (is_same_model(found.device, traced)) return workers.open(found.device.id).id;
  }
  throw InputError("clcompare does not find the device that ran it, " + traced.name);
}

CapturedKernel build_copy(Workers& workers, const std::string& device, const std::string& kernel,
                          const StagedLaunch& launch, const fs::path& job_folder,
                          BuiltSources& built) try {
  auto units = launch.read_units();
  const auto files = nearby_files(launch, units);
  std::optional<BinarySource> found;
  for (StagedUnit& unit : units) {
    if (unit.binary.empty()) continue;
    if (units.size() > 1) throw InputError("it was linked from a binary, with no source");
    found = find_source_of_binary(workers, device, unit, files, kernel);
    unit.source = plain_text_of(found->file);
  }
  CopiedSource source = copy_source(units, files, kernel, job_folder);
  // Some drivers start from a version that has non-uniform groups, and a job does not.
  const auto& [global, local, offset] = launch.note.ranges;
  const bool is_uniform = std::ranges::equal(
      global, local, [](auto extent, auto group) { return group == 0 || extent % group == 0; });
  if (!is_uniform && source.options.find("-cl-std=") == std::string::npos)
    source.options = trim("-cl-std=CL3.0 " + source.options);
  CapturedKernel captured =
      read_captured_kernel(workers, device, kernel, std::move(source), job_folder, built);
  captured.is_from_binary = found.has_value();
  if (found && !found->is_proven) {
    captured.guesses.push_back(fmt::format(
        "that the binary which the program loaded was built from {}, as that file is now",
        found->file.filename().string()));
  }
  return captured;
} catch (const CaseFailure& failure) {
  throw UnusableCapture("the copy of its source does not build", failure);
}

void require_loadable(const fs::path& job_file) try {
  const Job job = load_job(job_file);
  instantiate(job, {.variant = job.variants.front().name, .precision = job.precisions.front()});
} catch (const InputError& error) {
  throw UnusableCapture("a job cannot describe its launch", error);
}

/// A file may define the kernel and yet not be its source, or have changed since.
void require_same_output(Workers& workers, const std::string& device, const fs::path& job_file) {
  const Job job = load_job(job_file);
  const Request once{
      .job = job.locator,
      .sources = job.sources,
      .choice = {.variant = job.variants.front().name, .precision = job.precisions.front()},
      .purpose = Purpose::trial,
      .rule = {.max_samples = 0}};
  const Case replay = workers.run(device, once);
  if (replay.status != Status::ok) {
    throw UnusableCapture(
        "the program loaded it as a binary, and the file that seems to be its source does not "
        "give its output. If the binary came from a cache, empty the cache",
        std::runtime_error(replay.reason));
  }
}

std::uintmax_t staged_bytes(const StagedLaunch& launch) {
  std::uintmax_t bytes = 0;
  for (const auto& file : fs::directory_iterator(launch.folder)) bytes += file.file_size();
  return bytes;
}

/// They share the job's sources. One that no job can describe, or that has no room, is left out.
std::vector<fs::path> write_other_launches(Workers& workers,
                                           const std::vector<const StagedLaunch*>& launches,
                                           const CapturedKernel& kernel,
                                           const fs::path& job_folder) {
  std::vector<fs::path> files;
  for (const StagedLaunch* launch : launches) {
    if (staged_bytes(*launch) > free_bytes_in(job_folder) / 4) continue;
    const std::string prefix = fmt::format("launch-{}-", files.size() + 2);
    const fs::path file = job_folder / (prefix + "job.toml");
    try {
      write_file_atomically(file, make_job(workers, *launch, kernel, "another launch", job_folder,
                                           /*replays=*/false, prefix));
      require_loadable(file);
      files.push_back(file);
    } catch (const InputError&) {
      for (const fs::path& part : fs::directory_iterator(job_folder)) {
        if (part.filename().string().starts_with(prefix)) fs::remove(part);
      }
    }
  }
  return files;
}

/// A file may be copied out of its private folder.
void make_files_private(const fs::path& folder) {
  std::error_code no_permissions;
  for (const fs::path& file : fs::directory_iterator(folder))
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, no_permissions);
}

}  // namespace

CaptureFolder::CaptureFolder(const TraceRequest& request, const fs::path& scratch_folder)
    : request_(request), staging_folder_(scratch_folder / "launches") {
  create_private_folder(staging_folder_);
  least_free_bytes_ = std::min(enough_free_bytes, free_bytes_in(staging_folder_) / 2);
  if (request.capture_folder) {
    take_named_folder();
    return;
  }
  // The program may want the default name for itself, so that is taken only after it has ended.
  if (access(".", W_OK) != 0)
    throw InputError(
        "cannot write the captured kernels to this folder. Name another with --capture");
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  if (is_new_) fs::remove(folder_, ignored);  // only if it is empty
}

void CaptureFolder::take_named_folder() {
  const std::string name = *request_.capture_folder;
  folder_ = (fs::absolute(name) / "").lexically_normal().parent_path();
  is_new_ = create_private_folder(folder_);
  std::error_code ignored;
  if (!fs::is_directory(folder_, ignored) || !fs::is_empty(folder_, ignored)) {
    throw InputError(fmt::format(
        "--capture: {} is there already, and is no empty folder. Name a new one", name));
  }
  if (lock_.emplace(folder_).is_held_by_another())
    throw InputError(fmt::format("--capture: another run is to fill {}. Name a new folder", name));
  require_writable(folder_ / "job.toml");
}

void CaptureFolder::take_first_free_folder() {
  std::string name = default_folder_name;
  for (int number = 2; !create_private_folder(name); ++number)
    name = fmt::format("{}-{}", default_folder_name, number);
  folder_ = fs::absolute(name);
  is_new_ = true;
  lock_.emplace(folder_);
}

void CaptureFolder::add_variables(EnvironmentChanges& environment) const {
  environment[layer::staging_folder_variable] = staging_folder_;
  environment[layer::capture_limit_variable] = std::to_string(request_.capture_limit_bytes);
  // A prediction needs true times more than the same launches in each run, so it saves fewer.
  if (request_.captures_every_kernel && !request_.wants_steps)
    environment[layer::every_kernel_variable] = "1";
  environment[layer::kernels_variable] =
      request_.kernels.empty() ? "" : "," + join(request_.kernels, ",") + ",";
}

void CaptureFolder::give_way_on_disk() {
  if (has_given_way_ || free_bytes_in(staging_folder_) >= least_free_bytes_) return;
  has_given_way_ = true;
  // Under another name, the layer can add nothing to it.
  const fs::path dropped = staging_folder_.string() + "-dropped";
  std::error_code ignored;
  fs::rename(staging_folder_, dropped, ignored);
  fs::remove_all(dropped, ignored);
  fs::remove_all(staging_folder_, ignored);  // A full disk may have refused the new name.
}

fs::path CaptureFolder::make_job_folder(const std::string& kernel, const StagedLaunch& launch) {
  if (folder_.empty()) take_first_free_folder();
  const std::uintmax_t bytes = staged_bytes(launch);
  if (bytes > free_bytes_in(folder_) / 2) {
    throw InputError(fmt::format(
        "its {} would take most of the room on this disk. Name a folder on another with --capture",
        format_bytes(bytes)));
  }
  if (!create_private_folder(folder_ / kernel))
    throw InputError("the name of its folder was taken while the program ran");
  return folder_ / kernel;
}

void CaptureFolder::write_jobs(const std::vector<KindTotal>& kinds, Workers& workers,
                               const Discovery& discovery, TraceOutcome& outcome) {
  const auto staged = read_staged_launches(staging_folder_);
  BuiltSources built;
  const bool takes_all = request_.captures_every_kernel || !request_.kernels.empty();
  for (TracedKernel* kernel : costly_kernels(outcome.trace, takes_all)) {
    fs::path job_folder;
    bool is_interrupted = false;
    if (request_.progress) request_.progress("capturing " + kernel->name);
    try {
      if (has_given_way_)
        throw InputError(
            "the disk ran short, so its data made room for the program's. Set TMPDIR to a folder "
            "with more room");
      const StagedLaunch& launch =
          launch_to_keep(*kernel, kinds, staged, request_.captures_every_kernel);
      const Device& device = *std::ranges::find(outcome.devices, kernel->device, &Device::id);
      const std::string device_id = opened_device(workers, discovery, device);
      job_folder = make_job_folder(kernel->name, launch);
      const CapturedKernel captured =
          build_copy(workers, device_id, kernel->name, launch, job_folder, built);
      const auto description =
          fmt::format("a launch by {}, which took {} on {}", outcome.trace.program,
                      format_seconds(launch.note.device_s), device.name);
      const fs::path job_file = job_folder / "job.toml";
      write_file_atomically(job_file, make_job(workers, launch, captured, description, job_folder,
                                               !request_.jobs_are_only_simulated));
      require_loadable(job_file);
      if (captured.is_from_binary) require_same_output(workers, device_id, job_file);
      if (request_.captures_other_launches) {
        outcome.other_launches[kernel->name] = write_other_launches(
            workers, unlike_launches(staged, kinds, kernel->name, launch), captured, job_folder);
      }
      make_files_private(job_folder);
      const fs::path typed = request_.capture_folder.value_or(folder_.filename());
      const fs::path below = fs::path(kernel->name) / "job.toml";
      kernel->job = (storable_path(typed) / below).lexically_normal();
      outcome.jobs.push_back({kernel->name, kernel->job, (typed / below).lexically_normal()});
      outcome.job_weights[kernel->name] = weight_of(launch, kernel->name, kinds);
      outcome.job_launches_s[kernel->name] = launch.note.device_s;
      continue;
    } catch (const Interrupted&) {
      outcome.was_interrupted = is_interrupted = true;
    } catch (const UnusableCapture& error) {
      kernel->capture_problem = error.what();
      request_.print_notice(fmt::format("`{}`: {}: {}", kernel->name, error.what(), error.details));
    } catch (const std::runtime_error& error) {
      kernel->capture_problem = opencl::without_folders(error.what());
    }
    std::error_code ignored;
    if (!job_folder.empty()) fs::remove_all(job_folder, ignored);
    if (is_interrupted) return;
  }
}

}  // namespace clcompare
