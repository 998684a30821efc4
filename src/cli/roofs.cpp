#include "clcompare/plan/roofs.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/diagnosis/findings.hpp"
#include "clcompare/worker/start_times.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

int run_roofs(const Arguments& arguments) {
  if (!arguments.operands.empty())
    throw InputError("roofs takes no operand; use --device to select devices");
  const bool quick = arguments.has("quick");
  const auto device_terms = device_terms_from(arguments);
  Measurement measurement(ResultKind::roofs, arguments, {});
  Result& result = measurement.result;
  Workers workers = workers_from(arguments);
  measurement.measure(workers, device_terms, [&](Bench& bench, const Observer& observer) {
    for (std::size_t i = 0; i < result.devices.size(); ++i) {
      Device& device = result.devices[i];
      const auto show = [&](double share_done, const std::string& probe) {
        observer.changed();
        observer.progress((i + share_done) / result.devices.size(),
                          fmt::format("{} on {}", probe, device.id));
      };
      measurement.kept_roofs().renew(device, quick, [&] {
        add_roofs(bench, device, {all_roofs(), quick, !quick, show});
      });
    }
    workers.restart();
    const auto found = workers.discover().devices;
    for (Device& device : result.devices) {
      observer.progress(1, "start on " + device.id);
      const auto own =
          std::ranges::find(found, device.id, [](const FoundDevice& one) { return one.device.id; });
      add_start_times(own == found.end() ? FoundDevice() : *own, quick, timeout_from(arguments),
                      device.roofs);
    }
  });
  draw_conclusions(result);
  return measurement.report();
}

}  // namespace

Command roofs_command() {
  std::vector<Option> options{measuring_option("device"),
                              measuring_option("timeout"),
                              {"quick", "", "a short run: fewer points and samples"}};
  for (const auto& option : format_options({"json", "csv", "markdown", "html"}))
    options.push_back(option);
  return {.name = "roofs",
          .summary = "Measures the most that each device can do, with no workload.",
          .options = options,
          .examples = {"clcompare roofs", "clcompare roofs --device gpu --json gpu.json"},
          .run = run_roofs};
}

}  // namespace clcompare
