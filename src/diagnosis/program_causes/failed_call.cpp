#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "clcompare/diagnosis/failed_calls.hpp"
#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

constexpr std::size_t most_named_failures = 4;

/// Programs ask for what may not be there, and release what they never made. That loses no work.
bool loses_work(const TracedFailure& failure, const Trace& trace) {
  const std::string& call = failure.call;
  const bool looks_for_device = call == "clGetPlatformIDs" || call == "clGetDeviceIDs" ||
                                call.starts_with("clCreateContext") ||
                                call.starts_with("clCreateCommandQueue");
  if (looks_for_device) return trace.devices.empty() && trace.patterns.first_builds.count == 0;
  // A stale binary in a cache is built again from its source.
  if (failure.error == "CL_INVALID_BINARY") return trace.kernels.empty();
  return !call.starts_with("clGet") && !call.starts_with("clRetain") &&
         !call.starts_with("clRelease");
}

std::string describe_failure(const TracedFailure& failure, const Trace& trace) {
  const std::string times = failure.count == 1 ? "" : fmt::format(" {} times", failure.count);
  if (failure.kernel.empty())
    return fmt::format("{} failed{} with {}", failure.call, times, failure.error);
  const bool never_ran =
      failure.call == "clEnqueueNDRangeKernel" &&
      std::ranges::count(trace.kernels, failure.kernel, &TracedKernel::name) == 0;
  return fmt::format("{} failed{} for `{}` with {}{}", failure.call, times, failure.kernel,
                     failure.error, never_ran ? ", so that kernel never ran" : "");
}

/// What the OpenCL specification gives as the usual cause.
std::string advice_on(const std::string& error) {
  const char* const mend_source =
      "Mend the errors in the compiler's log. It quotes your source, so reports in files leave it "
      "out.";
  static const std::map<std::string, const char*> causes{
      {"CL_BUILD_PROGRAM_FAILURE", mend_source},
      {"CL_COMPILE_PROGRAM_FAILURE", mend_source},
      {"CL_LINK_PROGRAM_FAILURE", mend_source},
      {"CL_DEVICE_NOT_FOUND",
       "The program asks for a type of device that this platform lacks. `clcompare devices` lists "
       "those that are there."},
      {"CL_INVALID_WORK_GROUP_SIZE",
       "The work-group size must divide the global size, and stay within the kernel's "
       "CL_KERNEL_WORK_GROUP_SIZE. Round the global size up, or pass NULL as local_work_size."},
      {"CL_INVALID_KERNEL_ARGS", "Set each of the kernel's arguments before you launch it."},
      {"CL_INVALID_KERNEL_NAME", "The program's source has no kernel of that name."},
      {"CL_INVALID_ARG_SIZE", "Give clSetKernelArg the size of the parameter's own type."},
      {"CL_INVALID_BUFFER_SIZE",
       "A buffer must hold at least one byte, and at most CL_DEVICE_MAX_MEM_ALLOC_SIZE."},
  };
  const auto cause = causes.find(error);
  return cause != causes.end()
             ? cause->second
             : "Check the code that each call returns. The OpenCL specification lists, under that "
               "function, what causes this error.";
}

/// One finding tells of all, since later failures mostly follow from the first.
std::vector<Finding> failed_call_in(const TracedProgram& program) {
  const Trace& trace = program.trace;
  std::vector<TracedFailure> failures = trace.failures;
  std::erase_if(failures,
                [&](const TracedFailure& failure) { return !loses_work(failure, trace); });
  if (failures.empty()) return {};
  std::vector<std::string> later;
  for (std::size_t i = 1; i < std::min(failures.size(), most_named_failures); ++i)
    later.push_back("Then " + describe_failure(failures[i], trace) + ".");
  if (failures.size() > most_named_failures)
    later.push_back(fmt::format("--json lists {} more.", failures.size() - most_named_failures));
  const TracedFailure& first = failures.front();
  const bool ran_none = trace.kernels.empty() && first.kernel.empty() && !trace.is_partial;
  return {{.code = FindingCode::failed_call,
           .message = describe_failure(first, trace) + (ran_none ? ", and no kernel ran." : "."),
           .evidence = join(later, " "),
           .advice = advice_on(first.error),
           .kernel = first.kernel,
           .sites = first.sites}};
}

}  // namespace

std::string describe_first_failure(const Trace& trace) {
  const auto first = std::ranges::find_if(
      trace.failures, [&](const TracedFailure& failure) { return loses_work(failure, trace); });
  return first == trace.failures.end() ? "" : describe_failure(*first, trace);
}

const ProgramRule failed_call_program_rule{failed_call_in};

}  // namespace clcompare
