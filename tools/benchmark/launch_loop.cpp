// Prints the median time, in seconds, of an empty kernel's launch and the wait for it, with
// nothing else in the loop. It is what clcompare's own launch time is held against.

#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace {

double median_launch_s(const cl::Device& device) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const cl::Kernel kernel(cl::Program(context, "__kernel void empty() {}", true), "empty");
  std::vector<std::chrono::duration<double>> samples(5001);
  for (auto& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
    queue.finish();
    sample = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2].count();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: launch_loop PLATFORM_NUMBER DEVICE_NUMBER\n";
    return 2;
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(std::stoul(argv[1])).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  std::cout << median_launch_s(devices.at(std::stoul(argv[2]))) << '\n';
} catch (const std::exception& error) {
  std::cerr << "launch_loop failed: " << error.what() << '\n';
  return 1;
}
