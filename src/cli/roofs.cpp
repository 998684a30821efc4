#include "clcompare/plan/roofs.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

int run_roofs(const Arguments& arguments) {
  if (!arguments.operands.empty())
    throw InputError("roofs takes no operand; use --device to select devices");
  const bool quick = arguments.has("quick");
  const auto run = [quick](Workers& /*workers*/, Bench& bench, Result& result,
                           const Observer& observer) {
    for (std::size_t i = 0; i < result.devices.size(); ++i) {
      Device& device = result.devices[i];
      const auto show = [&](double share_done, const std::string& probe) {
        observer.changed();
        observer.progress((i + share_done) / result.devices.size(),
                          fmt::format("{} on {}", probe, device.id));
      };
      add_roofs(bench, device, {all_roofs(), quick, !quick, show});
    }
  };
  return measure_and_report(
      arguments,
      {.kind = ResultKind::roofs, .device_terms = device_terms_from(arguments), .run = run});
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
