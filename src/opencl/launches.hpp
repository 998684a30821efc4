#pragma once

#include <vector>

#include "clcompare/result/case.hpp"
#include "opencl/programs.hpp"

namespace clcompare::opencl {

/// An instance's kernels, checked against their signatures and the device's limits.
class Launches {
 public:
  /// Throws a CaseFailure: some runtimes crash on what is checked here.
  Launches(const OpenDevice& device, BuiltProgram& built, const Instance& instance);

  /// Enqueues every dispatch, and adds their events to `events` if that is given.
  void enqueue(const cl::CommandQueue& queue, const std::vector<cl::Buffer>& storage,
               std::vector<cl::Event>* events = nullptr);

  const std::vector<LaunchShape>& shapes() const { return shapes_; }

 private:
  void bind(const Dispatch& dispatch, const std::vector<cl::Buffer>& storage);

  const Instance* instance_;
  std::vector<cl::Kernel> kernels_;     ///< one for each [[launch]]
  std::vector<const Dispatch*> bound_;  ///< whose arguments each kernel holds now
  std::vector<LaunchShape> shapes_;
};

}  // namespace clcompare::opencl
