// each_candidate JOB SIZE [PARAM=VALUE]...
//
// Runs each candidate of a job once, in each precision, on the first OpenCL device, and prints a
// line for each. clcompare itself leaves out candidates that are hopelessly slow, and runs the
// others many times, neither of which suits a test under a simulator.

#include <fmt/core.h>

#include "clcompare/core/sizes.hpp"
#include "clcompare/core/text.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/measure/failure.hpp"
#include "clcompare/measure/measure_case.hpp"
#include "clcompare/native/backend.hpp"
#include "clcompare/opencl/backend.hpp"

namespace clcompare {
namespace {

/// "verified", "unchecked" for a job with no built-in reference, or what went wrong.
std::string run_once(Backend& backend, const Job& job, const Choice& choice) {
  const Instance instance = instantiate(job, choice);
  // Guard zones would hide a read past a buffer from Oclgrind.
  const bool guarded = !backend.device().name.starts_with("Oclgrind");
  const Setup setup{.guarded = guarded,
                    .heartbeat = [](Step /*step*/) {},
                    .checks_inputs = guarded && !job.built_in};
  const HostData data = make_host_data(backend, instance, setup.transfer);
  const Reference reference =
      job.built_in ? native::find_workload(job.name)->reference(instance, data.inputs)
                   : Reference{.judge = [](const Arrays& /*outputs*/) { return Mismatch{}; }};
  try {
    const auto execution = backend.prepare(instance, data, setup);
    validate({instance, data, reference, *execution, setup.transfer, setup.heartbeat});
  } catch (const CaseFailure& failure) {
    return name_of(failure.status) + ", " + printable(failure.what());
  }
  return job.built_in ? "verified" : "unchecked";
}

void run_all(const std::vector<std::string>& arguments) {
  const Job job = load_job(arguments.at(0));
  Choice choice{.n = parse_size(arguments.at(1))};
  for (std::size_t i = 2; i < arguments.size(); ++i) {
    const std::vector<std::string> parts = split(arguments[i], '=');
    choice.overrides[parts.at(0)] = parse_size(parts.at(1));
  }
  const auto backend = opencl::open_device(0);
  for (const Precision precision : job.precisions) {
    choice.precision = precision;
    for (const Variant& variant : job.variants) {
      // These hold PTX, which no other driver builds.
      if (variant.name.starts_with("nvidia-") && !backend->device().nvidia_compute_capability)
        continue;
      choice.variant = variant.name;
      for (choice.candidate = 0; choice.candidate < variant.candidates.size(); ++choice.candidate) {
        fmt::print("{} {} {}: {}\n", name_of(precision), variant.name, choice.candidate,
                   run_once(*backend, job, choice));
      }
    }
  }
}

}  // namespace
}  // namespace clcompare

int main(int count, char** words) {
  try {
    clcompare::run_all({words + 1, words + count});
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
