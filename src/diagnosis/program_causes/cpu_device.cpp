#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/captured.hpp"
#include "diagnosis/program_rules.hpp"

namespace clcompare {
namespace {

std::vector<Finding> cpu_device_in(const TracedProgram& program) {
  const Result& result = program.index.result();
  const auto gpu = std::ranges::find(result.devices, DeviceType::gpu, &Device::type);
  const auto is_on_cpu = [&](const std::string& id) {
    return program.index.device(id).type == DeviceType::cpu;
  };
  const Trace& trace = program.trace;
  if (gpu == result.devices.end() || trace.devices.empty() || trace.steering ||
      !std::ranges::all_of(trace.devices, is_on_cpu))
    return {};

  // A kernel that was not tried on the GPU counts with all its time.
  double saved_s = 0;
  std::vector<std::string> evidence;
  for (const TracedKernel& kernel : trace.kernels) {
    const Case* here = captured_case(result, kernel, kernel.device);
    const Case* there = captured_case(result, kernel, gpu->id);
    const bool is_tried =
        here != nullptr && there != nullptr && is_timed(*here) && is_timed(*there);
    saved_s +=
        kernel.total_s * (is_tried ? 1 - there->kernel->median_s / here->kernel->median_s : 1);
    if (!is_tried) continue;
    evidence.push_back(fmt::format("`{}` takes {} on {}, and {} on {}.", kernel.name,
                                   format_seconds(here->kernel->median_s), kernel.device,
                                   format_seconds(there->kernel->median_s), gpu->id));
  }
  saved_s = std::min(saved_s, trace.split.kernels_s);
  if (!program.is_worth(saved_s, 0.2)) return {};
  if (evidence.empty())
    evidence.emplace_back("The seconds are all that the kernels take, so the gain will be less.");
  return {
      {.code = FindingCode::cpu_device,
       .message = fmt::format("The kernels run on the CPU, although {} ({}) is there.", gpu->id,
                              gpu->name),
       .evidence = join(evidence, " "),
       .advice = fmt::format(
           "Ask each platform for CL_DEVICE_TYPE_GPU, and not only the first. The GPU's is \"{}\". "
           "Most libraries have an option or a variable for the device.",
           gpu->platform),
       .seconds = saved_s,
       .sites = trace.device_sites}};
}

}  // namespace

const ProgramRule cpu_device_program_rule{cpu_device_in};

}  // namespace clcompare
