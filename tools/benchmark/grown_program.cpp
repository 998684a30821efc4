// A program that can be grown in each direction. It passes ELEMENTS floats through all the kernels
// of a source and reads them back. Then it makes PASSES small passes of a copy, a launch and a
// read.

#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace {

constexpr std::size_t group_items = 64;

void run_passes(const std::string& source, std::size_t passes, std::size_t elements) {
  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::CommandQueue queue(context);
  std::vector<cl::Kernel> kernels;
  cl::Program(context, source, true).createKernels(&kernels);
  std::vector<float> values(elements);
  for (std::size_t i = 0; i < elements; ++i) values[i] = 0.001F * static_cast<float>(i % 1000);
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, elements * sizeof(float));
  const auto launch = [&](cl::Kernel& kernel, std::size_t items) {
    kernel.setArg(0, buffer);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group_items);
  };
  queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, elements * sizeof(float), values.data());
  for (cl::Kernel& kernel : kernels) launch(kernel, elements);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, elements * sizeof(float), values.data());
  for (std::size_t pass = 0; pass < passes; ++pass) {
    queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, sizeof(float), &values[1 + pass % group_items]);
    launch(kernels[pass % kernels.size()], group_items);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof(float), values.data());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: grown_program SOURCE.cl PASSES ELEMENTS\n";
    return 2;
  }
  std::ifstream file(argv[1]);
  run_passes({std::istreambuf_iterator<char>(file), {}}, std::stoul(argv[2]), std::stoul(argv[3]));
} catch (const std::exception& error) {
  std::cerr << "grown_program failed: " << error.what() << '\n';
  return 1;
}
