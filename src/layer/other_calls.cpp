// The functions of which only the time is of interest.

#include "layer/call.hpp"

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
  TALLY(clEnqueueMarkerWithWaitList);
  TALLY(clEnqueueBarrier);
  TALLY(clEnqueueBarrierWithWaitList);
  TALLY(clEnqueueWaitForEvents);
  TALLY(clCreateSubDevices);
  TALLY(clRetainDevice);
  TALLY(clReleaseDevice);
  TALLY(clSetKernelExecInfo);
}

void hook_long_calls() {
  RECORD(clUnloadCompiler, Action::other);
  RECORD(clUnloadPlatformCompiler, Action::other);
  RECORD(clEnqueueNativeKernel, Action::other);
  RECORD(clEnqueueMigrateMemObjects, Action::other);
  RECORD(clCreatePipe, Action::other);
  RECORD(clSVMAlloc, Action::other);
  RECORD(clSVMFree, Action::other);
  RECORD(clEnqueueSVMFree, Action::other);
  RECORD(clEnqueueSVMMemcpy, Action::other);
  RECORD(clEnqueueSVMMemFill, Action::other);
  RECORD(clEnqueueSVMMap, Action::other);
  RECORD(clEnqueueSVMUnmap, Action::other);
  RECORD(clEnqueueSVMMigrateMem, Action::other);
  RECORD(clCreateFromGLBuffer, Action::other);
  RECORD(clCreateFromGLTexture, Action::other);
  RECORD(clEnqueueAcquireGLObjects, Action::other);
  RECORD(clEnqueueReleaseGLObjects, Action::other);
}

}  // namespace

void hook_the_rest() {
  hook_queries();
  hook_small_calls();
  hook_long_calls();
}

}  // namespace clcompare::layer
