#include "clcompare/plan/devices.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/core/units.hpp"
#include "clcompare/result/file.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

std::string describe_fp64(const Device& device) {
  if (device.has_fp64) return "fp64";
  return is_rusticl(device) ? "no fp64 (try RUSTICL_FEATURES=fp64)" : "no fp64";
}

std::string describe(const Device& device) {
  const bool is_native = device.type == DeviceType::native;
  std::vector<std::string> facts{
      fmt::format("{} {}{}", device.compute_units, is_native ? "thread" : "compute unit",
                  device.compute_units == 1 ? "" : "s"),
      format_bytes(device.memory_bytes), describe_fp64(device)};
  if (!is_native) facts.push_back(fmt::format("work-groups up to {}", device.max_work_group));
  if (!is_native && device.timer == Timer::wall) facts.emplace_back("event times not trusted");
  if (device.watchdog_s) facts.push_back(fmt::format("watchdog from {:g} s", *device.watchdog_s));
  return fmt::format("{:<8} {}\n{:<8} {}, {}\n{:<8} {}\n", device.id, printable(device.name), "",
                     printable(device.platform), printable(device.driver), "", join(facts));
}

int list_devices(const Arguments& arguments) {
  if (!arguments.operands.empty())
    throw InputError("devices takes no operand; use --device to select some");
  const auto destinations = checked_destinations(arguments);
  Result result{.tool = describe_tool(arguments)};
  describe_machine(result);
  Workers workers(timeout_from(arguments));
  open_devices_and_warn(workers, device_terms_from(arguments), arguments, result,
                        EmptyPlatforms::always);
  deliver(destinations, [&](const std::string& format) {
    if (format == "json") return render_json(result);
    std::string text;
    for (const auto& device : result.devices) text += describe(device);
    if (arguments.has("device")) return text;
    const bool has_gpu = !std::ranges::all_of(result.devices, runs_on_host);
    return text + (has_gpu ? "\n" : "\nNo GPU was found. ") +
           "To compare these devices, run:\n  clcompare --device all\n";
  });
  return 0;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "Lists devices, and says why an installed driver shows none.",
          .options = {{"device", "LIST", "list only these; by default all"},
                      {"timeout", "SECONDS", "how long a driver may take to answer, from 5 to 30"},
                      format_options({"json"}).front()},
          .examples = {"clcompare devices", "clcompare devices --json -"},
          .run = list_devices};
}

}  // namespace clcompare
