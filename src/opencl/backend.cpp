#include "clcompare/opencl/backend.hpp"

#include <thread>

#include "clcompare/core/stopwatch.hpp"
#include "opencl/execution.hpp"
#include "opencl/images.hpp"
#include "opencl/pinned_memory.hpp"
#include "opencl/placement.hpp"

namespace clcompare::opencl {
namespace {

/// Whether the device's stamps keep time with the host's clock: two commands a known time apart.
Timer check_timer(const OpenDevice& device) {
  const cl_int value = 0;
  const cl::Buffer buffer(device.context, CL_MEM_READ_WRITE, sizeof(value));
  const auto stamp_s = [&] {
    cl::Event event;
    device.profiled_queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof(value), &value, nullptr,
                                             &event);
    device.profiled_queue.finish();
    return event.getProfilingInfo<CL_PROFILING_COMMAND_END>() * 1e-9L;
  };
  try {
    stamp_s();
    const Stopwatch outer;
    const auto first_s = stamp_s();
    const double inner_s =
        seconds_taken([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    const auto apart_s = stamp_s() - first_s;
    return apart_s > 0.95 * inner_s && apart_s < 1.05 * outer.elapsed_s() ? Timer::events
                                                                          : Timer::wall;
  } catch (const cl::Error&) {
    return Timer::wall;
  }
}

class DeviceBackend : public Backend {
 public:
  explicit DeviceBackend(std::size_t index) {
    context_s_ = seconds_taken([&] { device_ = open_context(index); });
    device_.profiled_queue =
        cl::CommandQueue(device_.context, device_.handle, CL_QUEUE_PROFILING_ENABLE);
    device_.description.timer = check_timer(device_);
  }

  const Device& device() const override { return device_.description; }
  double context_s() const override { return context_s_; }

  HostBlock allocate(std::size_t size_bytes, Transfer transfer) override {
    const bool pinned = transfer == Transfer::pinned || transfer == Transfer::overlapped;
    if (!pinned || size_bytes == 0) return allocate_pageable(size_bytes);
    return or_fail([&] { return pinned_.allocate(device_, size_bytes); });
  }

  bool maps_are_free() override {
    // With memory of its own, a device pays for such a map in its kernels, across the link.
    const Device& own = device_.description;
    return (own.shares_host_memory || own.type == DeviceType::cpu) &&
           or_fail([&] { return probe_maps(); });
  }

  std::unique_ptr<Execution> prepare(const Instance& instance, const HostData& data,
                                     const Setup& setup) override {
    return or_fail([&] {
      require_image_support(device_, instance);
      BuiltPrograms built;
      for (const Program& program : instance.programs) {
        setup.heartbeat(Step::building);
        built.push_back(&programs_.get(device_, program));
      }
      setup.heartbeat(Step::building);
      if (setup.transfer == Transfer::mapped) probe_maps();
      require_free_memory(device_, instance, setup);
      return make_execution(device_, built, instance, data, setup);
    });
  }

 private:
  /// Whether a map moves nothing. Only the first call measures it.
  bool probe_maps() {
    if (!device_.maps_without_copying) device_.maps_without_copying = maps_without_copying(device_);
    return *device_.maps_without_copying;
  }

  OpenDevice device_;
  double context_s_ = 0;
  ProgramCache programs_;
  PinnedMemory pinned_;
};

}  // namespace

std::unique_ptr<Backend> open_device(std::size_t index) {
  return or_fail([&] { return std::make_unique<DeviceBackend>(index); });
}

}  // namespace clcompare::opencl
