#include "layer/failures.hpp"

#include <algorithm>

#include "layer/state.hpp"

namespace clcompare::layer {
namespace {

constexpr std::size_t most_log_bytes = 16384;

/// A build with a callback may fail later, which shows when a kernel is made.
bool follows_failed_build(cl_int error) {
  return error == CL_BUILD_PROGRAM_FAILURE || error == CL_COMPILE_PROGRAM_FAILURE ||
         error == CL_LINK_PROGRAM_FAILURE || error == CL_INVALID_BUILD_OPTIONS ||
         error == CL_INVALID_COMPILER_OPTIONS || error == CL_INVALID_PROGRAM_EXECUTABLE;
}

void save_first_build_log(cl_program program) {
  if (state().has_build_log) return;
  using Devices = std::array<cl_device_id, 256>;
  for (cl_device_id device : info<Devices>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES)) {
    if (device == nullptr) return;
    const std::string log =
        text_info(driver.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    if (!log.empty() && !state().has_build_log.exchange(true))
      state().log.add_build_log(log.substr(0, most_log_bytes));
  }
}

std::string kernel_named_by(std::uint8_t function, const FailureSubject& subject) {
  if (const auto kernel = find_object(state().kernels, subject.kernel)) return kernel->name;
  const bool makes_kernel = function == offsetof(cl_icd_dispatch, clCreateKernel) / sizeof(void*);
  return makes_kernel && subject.text != nullptr ? subject.text : "";
}

}  // namespace

std::size_t note_failure(std::uint8_t function, cl_int error, const FailureSubject& subject) {
  if (subject.program != nullptr && follows_failed_build(error))
    save_first_build_log(subject.program);
  FailureTally failure{.function = function, .error = error, .first_ns = now_ns()};
  copy_text(kernel_named_by(function, subject), failure.kernel);

  const std::lock_guard lock(state().mutex);
  auto& failures = state().log.header().failures;
  auto* const place = std::ranges::find_if(failures, [&](const FailureTally& known) {
    return known.count == 0 ||
           (known.function == function && known.error == error && known.kernel == failure.kernel);
  });
  if (place == failures.end()) return failures.size();
  if (place->count == 0) *place = failure;
  ++place->count;
  return place - failures.begin();
}

}  // namespace clcompare::layer
