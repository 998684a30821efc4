#pragma once

#include <vector>

#include "clcompare/result/case.hpp"
#include "opencl/events.hpp"
#include "opencl/programs.hpp"
#include "opencl/storage.hpp"

namespace clcompare::opencl {

/// An instance's kernels, checked against their signatures and the device's limits.
class Launches {
 public:
  /// Throws a CaseFailure: some runtimes crash on what is checked here.
  Launches(const OpenDevice& device, const BuiltPrograms& programs, const Instance& instance);

  /// Enqueues one run. Each dispatch gets an event if `watch_every`, else only the last. A loop
  /// with `until` waits for each of its passes.
  void enqueue(const cl::CommandQueue& queue, Storage& storage, Events& events, bool watch_every);

  void describe_last_run(Case& measured) const;

  /// Once a profiled queue has finished a run with `watch_every`: adds the time of each shape.
  void add_times(std::vector<double>& times_s) const;

  const std::vector<LaunchShape>& shapes() const { return shapes_; }

 private:
  using Sampler = std::pair<SamplerArgument, cl::Sampler>;

  void check(const OpenDevice& device, BuiltProgram& built, const Dispatch& dispatch);
  void bind(const Dispatch& dispatch, const std::vector<cl::Buffer>& storage);
  void enqueue_one(const cl::CommandQueue& queue, const Dispatch& dispatch, cl::Event* event);

  const Instance* instance_;
  std::vector<cl::Kernel> kernels_;     ///< one for each [[launch]]
  std::vector<const Dispatch*> bound_;  ///< whose arguments each kernel holds now
  std::vector<LaunchShape> shapes_;     ///< of the launches that have a dispatch
  std::vector<std::size_t> shape_of_;   ///< each launch's place among those
  std::vector<Sampler> samplers_;

  // Of the last run.
  std::vector<std::pair<std::size_t, const cl::Event*>>
      events_;  ///< with its launch, until checked
  std::size_t passes_ = 0;
  bool has_met_until_ = false;
};

}  // namespace clcompare::opencl
