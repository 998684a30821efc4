// Making and releasing kernels.

#include "layer/call.hpp"
#include "layer/hashes.hpp"

namespace clcompare::layer {
namespace {

std::shared_ptr<Kernel> add_kernel(cl_kernel handle) {
  const auto query = driver.clGetKernelInfo;
  auto kernel = std::make_shared<Kernel>(
      Kernel{.name = text_info(query, handle, CL_KERNEL_FUNCTION_NAME),
             .program = program_of(info<cl_program>(query, handle, CL_KERNEL_PROGRAM))});
  kernel->arguments.resize(info<cl_uint>(query, handle, CL_KERNEL_NUM_ARGS));
  const std::lock_guard lock(state().mutex);
  const std::uint64_t code = hash_of(kernel->program->options, kernel->program->hash);
  kernel->kinds = &state().launch_kinds[{code, kernel->name}];
  state().trusted_memo = nullptr;
  return state().kernels[handle] = kernel;
}

cl_kernel make_kernel(Call& call, cl_program program, const char* name, cl_int* error) {
  Record& record = call.record(Action::make_program);
  record.subject = program_of(program)->number;
  cl_kernel handle = call.forward(driver.clCreateKernel, program, name, error);
  if (handle != nullptr) record.hash = hash_of(add_kernel(handle)->name);
  return handle;
}

cl_int make_all_kernels(Call& call, cl_program program, cl_uint room, cl_kernel* handles,
                        cl_uint* count_out) {
  call.record(Action::make_program).subject = program_of(program)->number;
  cl_uint own_count = 0;
  cl_uint* count = count_out == nullptr ? &own_count : count_out;
  const cl_int code = call.forward(driver.clCreateKernelsInProgram, program, room, handles, count);
  for (cl_uint i = 0; code == CL_SUCCESS && handles != nullptr && i < *count; ++i)
    add_kernel(handles[i]);
  return code;
}

cl_kernel clone_kernel(Call& call, cl_kernel original, cl_int* error) {
  cl_kernel handle = call.forward(driver.clCloneKernel, original, error);
  if (handle == nullptr) return handle;
  auto clone = std::make_shared<Kernel>(*kernel_of(original));
  clone->references = 1;
  const std::lock_guard lock(state().mutex);
  state().trusted_memo = nullptr;
  state().kernels[handle] = clone;
  return handle;
}

cl_int retain_kernel(Call& call, cl_kernel handle) {
  count_reference(state().kernels, handle, 1);
  return call.forward(driver.clRetainKernel, handle);
}

cl_int release_kernel(Call& call, cl_kernel handle) {
  count_reference(state().kernels, handle, -1);
  return call.forward(driver.clReleaseKernel, handle);
}

}  // namespace

std::shared_ptr<Kernel> kernel_of(cl_kernel handle) {
  const auto known = find_object(state().kernels, handle);
  return known ? known : add_kernel(handle);
}

void hook_kernels() {
  HOOK(clCreateKernel, make_kernel);
  HOOK(clCreateKernelsInProgram, make_all_kernels);
  HOOK(clCloneKernel, clone_kernel);
  HOOK(clRetainKernel, retain_kernel);
  HOOK(clReleaseKernel, release_kernel);
}

}  // namespace clcompare::layer
