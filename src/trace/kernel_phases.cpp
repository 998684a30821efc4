#include "trace/kernel_phases.hpp"

#include <algorithm>
#include <utility>

namespace clcompare {

void KernelPhaseCounter::add(const ProcessLog& log, const Event& event) {
  if (event.has(layer::flag::failed) || event.maps_in_place) return;
  auto& [last, unclaimed] = processes_[&log];
  if (event.is(layer::Action::upload) || event.has(layer::flag::with_data))
    unclaimed.to_device_s += event.exposed_s;
  if (event.is(layer::Action::readback))
    (last == nullptr ? unclaimed : *last).readback_s += event.exposed_s;
  if (!event.is(layer::Action::launch)) return;
  const auto kind = log.kinds.find(event.record.subject);
  if (kind == log.kinds.end()) return;
  const std::string_view name = kind->second.kernel.data();
  const auto known = by_kernel_.find(name);
  last = known != by_kernel_.end() ? &known->second : &by_kernel_[std::string(name)];
  last->to_device_s += std::exchange(unclaimed.to_device_s, 0);
  last->readback_s += std::exchange(unclaimed.readback_s, 0);
  last->rest_s += std::max(event.exposed_call_s, event.compiling.seconds());
}

std::vector<KernelPhases> KernelPhaseCounter::finish(const Trace& trace) {
  for (const auto& [log, process] : processes_) {
    if (process.last_launched != nullptr)
      process.last_launched->to_device_s += process.unclaimed.to_device_s;
  }
  double copies_s = 0;
  for (const auto& [name, phases] : by_kernel_) copies_s += phases.to_device_s + phases.readback_s;
  // Copies that run at once share that time.
  const double scale = copies_s > trace.split.copies_s ? trace.split.copies_s / copies_s : 1;

  std::vector<KernelPhases> kernels;
  for (const TracedKernel& traced : trace.kernels) {
    auto kernel = std::ranges::find(kernels, traced.name, &KernelPhases::name);
    if (kernel == kernels.end()) {
      Phases phases = by_kernel_[traced.name];
      phases.to_device_s *= scale;
      phases.readback_s *= scale;
      kernel = kernels.insert(kernel, {traced.name, 0, phases});
    }
    kernel->launches += traced.launches;
    kernel->phases.kernels_s += traced.total_s;
  }
  return kernels;
}

}  // namespace clcompare
