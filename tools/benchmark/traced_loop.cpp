// A program for `trace` to be measured on. It launches a kernel that takes STEPS steps, or an empty
// one, and prints the seconds that the loop took, and those that its own events add up to. With
// `small` it makes 18 calls of clSetKernelArg for each launch of a kernel on 64 integers.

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

constexpr const char* source = R"(
__kernel void steps(__global float* x, int count) {
  float value = 1;
  for (int i = 0; i < count; ++i) value = value * 0.5f + 1;
  if (count > 0) x[0] = value;
}
__kernel void small(__global int* x, int added) { x[get_global_id(0)] += added; })";

constexpr std::size_t small_items = 64;

void launch_small(const cl::CommandQueue& queue, cl::Kernel& kernel, const cl::Buffer& buffer,
                  int added) {
  for (int again = 0; again < 9; ++again) {
    kernel.setArg(0, buffer);
    kernel.setArg(1, added);
  }
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, small_items, small_items);
}

void run_loop(const cl::Device& device, int launches, int steps, int wait_every,
              const std::string& mode) {
  const bool is_profiled = mode == "profiled";
  const bool is_small = mode == "small";
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device, is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl::Kernel kernel(cl::Program(context, source, true), is_small ? "small" : "steps");
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, small_items * sizeof(cl_int));
  kernel.setArg(0, buffer);
  std::vector<cl::Event> events(is_profiled ? launches : 0);
  auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) {
    if (is_small) {
      launch_small(queue, kernel, buffer, i % 2);
    } else {
      kernel.setArg(1, steps);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1), cl::NullRange, nullptr,
                                 is_profiled ? &events[i] : nullptr);
    }
    if (i % wait_every == 0) queue.finish();
    if (i == 0) start = std::chrono::steady_clock::now();  // The first launch may compile.
  }
  queue.finish();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  double events_s = 0;
  for (const cl::Event& event : events) {
    events_s += 1e-9 * (event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                        event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }
  std::cout << taken.count() << ' ' << events_s << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6 && argc != 7) {
    std::cerr << "usage: traced_loop PLATFORM_NUMBER DEVICE_NUMBER LAUNCHES STEPS WAIT_EVERY "
                 "[profiled|small]\n";
    return 2;
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  platforms.at(std::stoul(argv[1])).getDevices(CL_DEVICE_TYPE_ALL, &devices);
  run_loop(devices.at(std::stoul(argv[2])), std::stoi(argv[3]), std::stoi(argv[4]),
           std::stoi(argv[5]), argc == 7 ? argv[6] : "");
} catch (const std::exception& error) {
  std::cerr << "traced_loop failed: " << error.what() << '\n';
  return 1;
}
