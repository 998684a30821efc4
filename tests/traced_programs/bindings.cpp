// Calls OpenCL through opencl.hpp, from a lambda in a namespace.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

namespace photos {
void blur(cl::CommandQueue& queue, const cl::Program& program, const cl::Buffer& pixels) {
  const auto pass = [&] {
    cl::Kernel kernel(program, "blur");  // site: kernel
    kernel.setArg(0, pixels);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(64));  // site: launch
  };
  for (int i = 0; i < 5; ++i) pass();  // site: loop
}
}  // namespace photos

int main() {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  cl::CommandQueue queue(context);
  const cl::Program program(context, "kernel void blur(global int* x) { x[0] = 1; }");
  program.build("-cl-std=CL1.2");
  photos::blur(queue, program, cl::Buffer(context, CL_MEM_READ_WRITE, 256));
  return queue.finish();
}
