#include "trace/capture/capture_folder.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "clcompare/core/host.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/opencl/drivers.hpp"
#include "trace/capture/job_text.hpp"

namespace clcompare {
namespace {

namespace fs = std::filesystem;

// The first three kernels are costly, and up to three more with a tenth of the kernels' time each.
constexpr std::size_t always_costly_kernels = 3;
constexpr std::size_t most_costly_kernels = 6;
constexpr double least_costly_share = 0.1;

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
  }
  return costly;
}

const StagedLaunch& launch_to_keep(const TracedKernel& kernel, const std::vector<KindTotal>& kinds,
                                   const std::vector<StagedLaunch>& staged) {
  for (const KindTotal& kind : kinds) {
    if (kind.kernel() != kernel.name || kind.device() != kernel.device) continue;
    if (kind.note->is_command_buffer) throw InputError("it ran in a command buffer");
    const StagedLaunch* launch = most_typical(staged, kind);
    if (launch != nullptr && !launch->problem.empty()) throw InputError(launch->problem);
    if (launch != nullptr) return *launch;
  }
  throw InputError(kernel.timed_launches == 0
                       ? "no launch of it was seen to finish"
                       : "other kernels took the room. Add --kernel " + kernel.name);
}

std::string opened_device(Workers& workers, const Discovery& discovery, const Device& traced) {
  for (const FoundDevice& found : discovery.devices) {
    if (is_same_model(found.device, traced)) return workers.open(found.device.id).id;
  }
  throw InputError("clcompare does not find the device that ran it, " + traced.name);
}

fs::path first_free_capture_folder() {
  fs::path folder = "capture";
  for (int number = 2; fs::exists(fs::symlink_status(folder)); ++number)
    folder = fmt::format("capture-{}", number);
  return fs::absolute(folder);
}

/// People post their results, so a folder that is not below the working one keeps only its name.
fs::path as_posted(const fs::path& folder) {
  const fs::path relative = folder.lexically_proximate(fs::current_path());
  return *relative.begin() == ".." ? folder.filename() : relative;
}

}  // namespace

CaptureFolder::CaptureFolder(const TraceRequest& request) : request_(request) {
  // The program may want the default name for itself, so that is chosen after it has ended.
  const fs::path named =
      request.capture_folder.value_or(fmt::format(".capture-{}", std::random_device()()));
  folder_ = (fs::absolute(named) / "").lexically_normal().parent_path();
  staging_folder_ = folder_ / ".staging";
  std::error_code ignored;
  is_new_ = !fs::exists(fs::symlink_status(folder_, ignored));
  if (!is_new_ && !(fs::is_directory(folder_, ignored) && fs::is_empty(folder_, ignored))) {
    throw InputError(fmt::format(
        "--capture: {} is there already, and is no empty folder. Name a new one", named.string()));
  }
  create_folders(staging_folder_);
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  fs::remove_all(staging_folder_, ignored);
  if (is_new_) fs::remove(folder_, ignored);  // only if it is empty
}

void CaptureFolder::add_variables(EnvironmentChanges& environment) const {
  environment[layer::staging_folder_variable] = staging_folder_;
  environment[layer::capture_limit_variable] = std::to_string(request_.capture_limit_bytes);
  environment[layer::kernels_variable] =
      request_.kernels.empty() ? "" : "," + join(request_.kernels, ",") + ",";
  // From their own caches these libraries load binaries, which have no source to capture.
  for (const auto& [name, value] :
       {std::pair("OPENCV_OPENCL_CACHE_ENABLE", "0"), std::pair("PYOPENCL_NO_CACHE", "1")}) {
    if (environment_value(name).empty()) environment[name] = value;
  }
}

void CaptureFolder::write_jobs(const std::vector<KindTotal>& kinds, Workers& workers,
                               const Discovery& discovery, TraceOutcome& outcome) const {
  const auto staged = read_staged_launches(staging_folder_);
  const fs::path folder = request_.capture_folder ? folder_ : first_free_capture_folder();
  for (TracedKernel* kernel : costly_kernels(outcome.trace, !request_.kernels.empty())) {
    const fs::path draft = staging_folder_ / kernel->name;
    try {
      const StagedLaunch& launch = launch_to_keep(*kernel, kinds, staged);
      const Device& device = *std::ranges::find(outcome.devices, kernel->device, &Device::id);
      create_folders(draft);
      const CapturedKernel captured =
          read_captured_kernel(workers, opened_device(workers, discovery, device), kernel->name,
                               copy_source(launch, kernel->name, draft), draft);
      const auto description =
          fmt::format("a launch by {}, which took {} on {}", outcome.trace.program,
                      format_seconds(launch.note.device_s), device.name);
      write_file_atomically(draft / "job.toml", make_job(launch, captured, description, draft));
      const Job job = load_job(draft / "job.toml");
      instantiate(job, {.variant = job.variants.front().name, .precision = job.precisions.front()});
      create_folders(folder);
      // This replaces no file, and no folder that holds one.
      fs::rename(draft, folder / kernel->name);
      kernel->job = as_posted(folder) / kernel->name / "job.toml";
      outcome.jobs.push_back(folder / kernel->name / "job.toml");
    } catch (const Interrupted&) {
      outcome.was_interrupted = true;
      return;
    } catch (const std::runtime_error& error) {
      kernel->capture_problem = opencl::without_folders(error.what());
    }
  }
}

}  // namespace clcompare
