// The functions of which only the time is of interest.

#include "layer/contents.hpp"

namespace clcompare::layer {
namespace {

void hook_queries() {
  TALLY(clGetPlatformInfo);
  TALLY(clGetDeviceInfo);
  TALLY(clGetContextInfo);
  TALLY(clGetSupportedImageFormats);
  TALLY(clGetMemObjectInfo);
  TALLY(clGetImageInfo);
  TALLY(clGetSamplerInfo);
  TALLY(clGetProgramBuildInfo);
  TALLY(clGetKernelInfo);
  TALLY(clGetKernelArgInfo);
  TALLY(clGetKernelWorkGroupInfo);
  TALLY(clGetKernelSubGroupInfo);
}

void hook_small_calls() {
  TALLY(clRetainContext);
  TALLY(clRetainSampler);
  TALLY(clReleaseSampler);
  TALLY(clRetainEvent);
  TALLY(clReleaseEvent);
  TALLY(clFlush);
  TALLY(clEnqueueMarker);
  TALLY(clEnqueueBarrier);
  TALLY(clCreateSubDevices);
  TALLY(clRetainDevice);
  TALLY(clReleaseDevice);
  TALLY(clSetKernelExecInfo);
}

void hook_long_calls() {
  RECORD(clUnloadCompiler, Action::other);
  RECORD(clUnloadPlatformCompiler, Action::other);
  RECORD(clCreatePipe, Action::other);
  RECORD(clCreateFromGLBuffer, Action::other);
  RECORD(clCreateFromGLTexture, Action::other);
}

/// Memory that another API or the host's own code has worked on may hold anything.
constexpr auto change_memory = [](Call& call, auto function, auto... arguments) {
  forget_all_contents();
  return enqueue_command(call, Action::other_command, 0, function, arguments...);
};

void hook_other_commands() {
  HOOK_WITH_FUNCTION(clEnqueueMigrateMemObjects, only_time<Action::device_copy>);
  HOOK_WITH_FUNCTION(clEnqueueNativeKernel, change_memory);
  HOOK_WITH_FUNCTION(clEnqueueAcquireGLObjects, change_memory);
  HOOK_WITH_FUNCTION(clEnqueueReleaseGLObjects, change_memory);
  HOOK_WITH_FUNCTION(clEnqueueAcquireEGLObjectsKHR, change_memory);
  HOOK_WITH_FUNCTION(clEnqueueReleaseEGLObjectsKHR, change_memory);
}

}  // namespace

void hook_the_rest() {
  hook_queries();
  hook_small_calls();
  hook_long_calls();
  hook_other_commands();
}

}  // namespace clcompare::layer
