#include "report/program_rows.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/wording.hpp"
#include "clcompare/diagnosis/failed_calls.hpp"

namespace clcompare::report {
namespace {

/// "104 of 1024 values of `hist` of `flatten`", for the outputs with that check.
std::string describe_moved(const ProgramTrace& trace) {
  constexpr std::size_t most_named = 2;
  std::vector<std::string> parts;
  std::int64_t more = 0;
  for (const CheckedOutput& output : trace.outputs) {
    if (output.check != trace.check || output.moved == 0) continue;
    if (parts.size() == most_named) {
      ++more;
      continue;
    }
    parts.push_back(fmt::format("{} of {} {} in {}", output.moved, output.values,
                                output.type.empty() ? "bytes" : "values", output_name(output)));
  }
  if (more > 0) parts.push_back("some in " + counted(more, "more output"));
  return join(parts, ", and ");
}

std::string describe_difference(const ProgramTrace& trace) {
  switch (trace.check_cause) {
    case CheckCause::lost_counts:
      return " Their sums differ too, so these are not counts that moved between bins.";
    case CheckCause::unknown_type:
      return " Their type could not be learnt, and as floats they do not match either.";
    case CheckCause::unsteady:
      return " On one side alone they also change from run to run, as they do with a race, or "
             "with the order of atomic operations.";
    default:
      return "";
  }
}

std::string why_unchecked(const ProgramTrace& trace) {
  const auto output = std::ranges::find(trace.outputs, trace.check_cause, &CheckedOutput::cause);
  const std::string name = output == trace.outputs.end() ? "some output" : output_name(*output);
  switch (trace.check_cause) {
    case CheckCause::varies:
      return name + " changes from run to run";
    case CheckCause::unpaired:
      return name + " was read back in different amounts";
    case CheckCause::too_large:
      return "the bytes of " + name + " differ beyond the part that could be kept";
    case CheckCause::unseen:
      return name + " was read back where clcompare could not follow";
    case CheckCause::no_readback:
      return "nothing that a kernel wrote was seen to be read back";
    case CheckCause::alone:
      return "there is nothing to compare them with";
    default:
      return "the runs ended before that";
  }
}

}  // namespace

std::vector<TimeRow> time_rows(const ProgramTrace& trace) {
  const Phases& phases = trace.phases;
  std::vector<TimeRow> rows{{"copies to the device", phases.to_device_s, &TimeSplit::copies_s},
                            {"kernels", phases.kernels_s, &TimeSplit::kernels_s},
                            {"readback", phases.readback_s, &TimeSplit::copies_s}};
  const double scale = untraced_s(trace) > 0 ? total_s(phases) / untraced_s(trace) : 0;
  for (const auto& [key, label, field] : activities) {
    if (field == &TimeSplit::kernels_s || field == &TimeSplit::tracing_s) continue;
    rows.push_back({label, trace.split.*field * scale, field});
    if (field != &TimeSplit::copies_s) continue;
    rows.back().label = "copies on the device";
    rows.back().seconds =
        std::max(0.0, rows.back().seconds - phases.to_device_s - phases.readback_s);
  }
  return rows;
}

const KernelPhases* kernel_named(const ProgramTrace& trace, const std::string& name) {
  const auto found = std::ranges::find(trace.kernel_phases, name, &KernelPhases::name);
  return found == trace.kernel_phases.end() ? nullptr : &*found;
}

std::vector<std::string> timed_kernel_names(const std::vector<ProgramTrace>& traces) {
  std::map<std::string, double> most_s;
  for (const ProgramTrace& trace : traces) {
    for (const KernelPhases& kernel : trace.kernel_phases)
      most_s[kernel.name] = std::max(most_s[kernel.name], total_s(kernel.phases));
  }
  std::vector<std::string> names;
  names.reserve(most_s.size());
  for (const auto& [name, seconds] : most_s) names.push_back(name);
  std::ranges::stable_sort(names, std::greater<>(),
                           [&](const std::string& name) { return most_s.at(name); });
  return names;
}

std::string side_name(const Result& result, const std::string& label) {
  if (result.kind != ResultKind::program) return "the " + label + " version";
  const auto& devices = result.devices;
  const auto device = std::ranges::find(devices, label, &Device::id);
  if (device == devices.end() || std::ranges::count(devices, device->type, &Device::type) > 1)
    return label;
  if (device->type == DeviceType::gpu) return "the GPU";
  return device->type == DeviceType::cpu ? "the CPU" : label;
}

std::string side_place(const Result& result, const std::string& label) {
  return (result.kind == ResultKind::program ? "on " : "in ") + side_name(result, label);
}

std::string describe_status(const Result& result, const ProgramTrace& trace) {
  if (trace.status == ProgramStatus::ok) return "";
  std::string what = trace.status == ProgramStatus::failed ? "lost work" : "launched no kernel";
  if (trace.calls.empty()) what = "made no OpenCL call that was seen";
  if (!trace.ending.empty()) what = trace.ending;
  if (!trace.checked_against.empty() || trace.check_cause == CheckCause::alone)
    what += fmt::format(" in run {}, although its first run ended well", trace.runs);
  const std::string failure = describe_first_failure(trace);
  return fmt::format("{} it {}{}.", as_opening(side_place(result, trace.label)), what,
                     failure.empty() ? "" : ": " + failure);
}

std::string describe_check(const Result& result, const ProgramTrace& trace) {
  const std::string both =
      result.kind == ResultKind::program
          ? fmt::format("on {} and {}", side_name(result, trace.checked_against),
                        side_name(result, trace.label))
          : "of the two versions";
  switch (trace.check) {
    case OutputCheck::agreed:
      return fmt::format("The results are the same {}.", both);
    case OutputCheck::close:
      return fmt::format("The results {} are close: {} moved, as rounding explains.", both,
                         describe_moved(trace));
    case OutputCheck::differs:
      return fmt::format("The results {} differ: {}.{}", both, describe_moved(trace),
                         describe_difference(trace));
    case OutputCheck::unchecked:
      break;
  }
  const bool agrees_in_part = std::ranges::any_of(trace.outputs, [](const CheckedOutput& output) {
    return output.check <= OutputCheck::close && output.bytes > 0;
  });
  return fmt::format("The results {} are unchecked: {}.{}",
                     trace.checked_against.empty() ? side_place(result, trace.label) : both,
                     why_unchecked(trace), agrees_in_part ? " Other outputs do match." : "");
}

std::string output_name(const CheckedOutput& output) {
  if (output.parameter.empty())
    return fmt::format("argument {} of `{}`", output.argument, output.kernel);
  return fmt::format("`{}` of `{}`", output.parameter, output.kernel);
}

}  // namespace clcompare::report
