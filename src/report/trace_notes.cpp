#include <fmt/core.h>

#include "clcompare/analysis/captured.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/analysis/wording.hpp"
#include "clcompare/core/units.hpp"
#include "report/trace_text.hpp"

namespace clcompare {
namespace {

std::string time_on(const Device& device, const Case& measured) {
  if (is_implausible(device, measured)) return "a time that cannot be true on " + device.id;
  const std::string time = format_seconds(measured.kernel->median_s) + " on " + device.id;
  if (measured.contention >= harmful_contention) return time + " (while other programs were busy)";
  const auto placement = place_on_roofline(device, measured);
  return time +
         (placement && is_near_roof(*placement) ? " (near the most that this device can do)" : "");
}

void add_notes_on_kernel(const Result& result, const TracedKernel& kernel,
                         std::vector<std::string>& notes) {
  if (!kernel.capture_problem.empty())
    notes.push_back(
        fmt::format("`{}` could not be captured: {}.", kernel.name, kernel.capture_problem));
  std::vector<std::string> times;
  std::vector<std::string> failures;
  for (const Device& device : result.devices) {
    const Case* measured = captured_case(result, kernel, device.id);
    if (measured == nullptr || device.type == DeviceType::native) continue;
    if (is_timed(*measured)) {
      times.push_back(time_on(device, *measured));
    } else {
      failures.push_back(fmt::format("`{}` has no time on {} ({}): {}", kernel.name, device.id,
                                     name_of(measured->status), measured->reason));
    }
  }
  if (!times.empty())
    notes.push_back(
        fmt::format("Run alone, `{}` gives the same output as in the program, and takes {}.",
                    kernel.name, join(times, ", and ")));
  notes.insert(notes.end(), failures.begin(), failures.end());
  for (const Inspection& inspection : result.inspections) {
    const auto doubt = describe_doubt(inspection);
    if (doubt && inspection.key.workload == kernel.name && inspection.key.device == kernel.device)
      notes.push_back(*doubt);
  }
}

}  // namespace

std::vector<std::string> trace_notes(const ResultIndex& index) {
  const Result& result = index.result();
  const Trace& trace = result.trace.value();
  std::vector<std::string> notes;
  std::int64_t launches = 0;
  std::int64_t timed = 0;
  for (const TracedKernel& kernel : trace.kernels) {
    add_notes_on_kernel(result, kernel, notes);
    launches += kernel.launches;
    timed += kernel.timed_launches;
  }
  if (trace.processes > 1)
    notes.push_back(fmt::format("{} processes called OpenCL.", trace.processes));
  if (timed == 0 && launches > 0) {
    notes.emplace_back(
        "No launch was seen to finish, or the driver's events give no true times. The kernels' "
        "time counts as waiting, or as the copies that waited for them.");
  } else if (timed < launches) {
    notes.push_back(fmt::format(
        "{} of {} launches were timed. The others are estimated from those, and from when the "
        "commands around them ran.",
        timed, launches));
  }
  if (trace.split.tracing_s >= 0.01 * trace.wall_s)
    notes.push_back(fmt::format("Tracing took another {}, which is left out above.",
                                format_seconds(trace.split.tracing_s)));
  // A run that measures has told its warnings as it went.
  if (result.cases.empty())
    notes.insert(notes.end(), result.warnings.begin(), result.warnings.end());
  return notes;
}

}  // namespace clcompare
