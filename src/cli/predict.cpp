#include "clcompare/analysis/predict.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/inspections.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/child_process.hpp"
#include "clcompare/core/sizes.hpp"
#include "clcompare/job/job.hpp"
#include "clcompare/plan/inspect.hpp"
#include "clcompare/plan/sizes.hpp"
#include "clcompare/result/file.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/outputs.hpp"

namespace clcompare {
namespace {

/// Figures outside this range describe no job or machine, and their quotients could overflow.
constexpr double largest_figure = 1e30;
constexpr double slowest_rate = 1;

std::optional<double> figure(const Arguments& arguments, const std::string& name,
                             std::string_view unit) {
  const auto text = arguments.value(name);
  if (!text) return std::nullopt;
  try {
    const double value = parse_quantity(*text, unit);
    if (value > largest_figure) throw InputError(fmt::format("\"{}\" is too large", *text));
    if (unit.ends_with("/s") && value < slowest_rate) {
      throw InputError(fmt::format("a rate must be at least 1 {}", unit));
    }
    return value;
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}: {}", name, error.what()));
  }
}

Choice choice_from(const Arguments& arguments, const Job& job) {
  // All variants share the buffers and the counts of work.
  Choice choice{.variant = job.variants.front().name,
                .n = job.size.default_size,
                .precision = job.precisions.front()};
  if (const auto size = arguments.value("size")) choice.n = parse_size(*size);
  if (const auto problem = outside_limits(job, choice.n)) throw InputError(*problem);
  if (const auto precision = arguments.value("precision")) {
    choice.precision = parse_enum<Precision>(*precision, "precision");
    if (std::ranges::count(job.precisions, choice.precision) == 0) {
      throw InputError(fmt::format("{} has no {}; leave out --precision", job.name, *precision));
    }
  }
  return choice;
}

/// The passes of a loop with `until` that the inspections stand for, and at least one.
std::int64_t counted_passes(const Instance& instance, const std::vector<Inspection>& inspections) {
  const auto& bounds = instance.loop->bounds;
  std::size_t launches = 0;
  for (const Inspection& inspection : inspections) launches += inspection.sample.of_launches;
  const std::size_t after_loop = instance.dispatches.size() - bounds.back();
  return std::max<std::int64_t>(1, std::ranges::count_if(bounds, [&](std::size_t end) {
                                     return end + after_loop <= launches;
                                   }) - 1);
}

/// For a job that has no [work]. A sample is quick at any size, so nothing needs to be scaled.
void count_work(const Job& job, const Choice& choice, const Instance& instance, Demand& demand) {
  const std::string lack = job.name + " counts no work under [work]";
  const std::string way_out = "Give --bytes or --flops.";
  std::vector<Inspection> inspections;
  try {
    turn_interrupts_into_exceptions();
    Workers workers(timeout_from({}));
    inspections = inspect_task(
        job, {.variant = choice.variant, .size = choice.n, .precision = choice.precision}, workers);
  } catch (const NoSimulatorError& error) {
    throw InputError(fmt::format("{}, and {}. {}", lack, error.what(), way_out));
  }
  for (const Inspection& inspection : inspections) {
    if (const auto doubt = describe_doubt(inspection))
      throw InputError(fmt::format("{}. {} {}", lack, *doubt, way_out));
  }
  const CountedWork work = counted_work(inspections).value_or(CountedWork());
  demand.flops = work.flops;
  demand.bytes = work.bytes;
  if (ends_on_data(instance)) demand.waits = counted_passes(instance, inspections);
  tell(lack + ", so its operations and bytes were counted in the simulator");
}

Demand demand_of_job(const Arguments& arguments, const Job& job) {
  const Choice choice = choice_from(arguments, job);
  const Instance instance = instantiate(job, choice);
  Demand demand{.workload = job.name,
                .size = instance.n,
                .precision = instance.precision,
                .bytes = instance.bytes.value_or(0),
                .flops = instance.flops.value_or(0)};
  for (const Buffer& buffer : instance.buffers) {
    const double bytes = size_bytes(buffer);
    if (buffer.shared) demand.working_set_bytes += bytes;
    if (is_uploaded(buffer)) {
      demand.to_device_bytes += bytes;
      ++demand.to_device_copies;
    }
    if (is_read_back(buffer)) {
      demand.readback_bytes += bytes;
      ++demand.readback_copies;
    }
  }
  if (!job.built_in && !instance.bytes && !instance.flops && !arguments.has("bytes") &&
      !arguments.has("flops"))
    count_work(job, choice, instance, demand);
  if (ends_on_data(instance) && (instance.bytes || instance.flops)) {
    demand.waits = std::max<std::int64_t>(1, instance.names.at("passes"));
    tell("only a run tells when this job's loop ends, so `passes` is taken to be all of `times`");
  }
  if (instance.bytes && !instance.flops && !arguments.has("flops")) {
    if (job.built_in) {
      throw InputError(
          "the arithmetic of " + job.name +
          " depends on its data; give --flops, such as the `flops` of a case in a saved result");
    }
    tell(job.name + " counts no flops under [work], so its arithmetic is taken as free");
  }
  return demand;
}

Demand demand_from(const Arguments& arguments, const std::optional<Job>& job) {
  Demand demand{.to_device_copies = 1, .readback_copies = 1};
  if (job) {
    demand = demand_of_job(arguments, *job);
  } else if (arguments.has("size")) {
    throw InputError(
        "--size needs a workload or job file, as in `clcompare predict vector-add --size 64Mi`");
  } else if (const auto precision = arguments.value("precision")) {
    demand.precision = parse_enum<Precision>(*precision, "precision");
  }
  demand.to_device_bytes = figure(arguments, "to-device", "B").value_or(demand.to_device_bytes);
  demand.readback_bytes = figure(arguments, "readback", "B").value_or(demand.readback_bytes);
  demand.bytes = figure(arguments, "bytes", "B").value_or(demand.bytes);
  demand.flops = figure(arguments, "flops", "FLOP").value_or(demand.flops);
  if (demand.bytes <= 0 && demand.flops <= 0) {
    throw InputError(
        demand.workload.empty()
            ? "predict needs work: name a workload or job file, or give --bytes or --flops"
            : demand.workload + " counts no work under [work]; give --bytes or --flops");
  }
  if (demand.working_set_bytes <= 0) {
    const double copied_bytes = demand.to_device_bytes + demand.readback_bytes;
    demand.working_set_bytes = copied_bytes > 0 ? copied_bytes : demand.bytes;
  }
  return demand;
}

/// Replaces the roofs that options give. `side` is "device" or "host".
void apply_figures(const Arguments& arguments, const std::string& side, Precision precision,
                   Roofs& roofs) {
  if (const auto rate = figure(arguments, side + "-memory", "B/s")) {
    roofs.memory_bytes_per_s = rate;
    roofs.working_sets.clear();
  }
  if (const auto rate = figure(arguments, side + "-flops", "FLOP/s")) {
    (precision == Precision::f64 ? roofs.f64_flops_per_s : roofs.f32_flops_per_s) = rate;
  }
  if (side == "host") return;
  if (const auto rate = figure(arguments, "link", "B/s")) {
    roofs.to_device_bytes_per_s = roofs.readback_bytes_per_s = rate;
    roofs.transfers.clear();
  }
  if (const auto latency_s = figure(arguments, "latency", "s")) {
    roofs.launch_s = roofs.to_device_latency_s = roofs.readback_latency_s = latency_s;
  }
}

/// The recorded devices with any figures applied, and the host last. Figures for a device describe
/// the recorded GPUs, or a new device where there is none.
std::vector<Device> hardware_from(const Arguments& arguments, std::vector<Device> devices,
                                  Precision precision) {
  const bool describes_device = arguments.has("link") || arguments.has("device-memory") ||
                                arguments.has("device-flops") || arguments.has("latency");
  if (std::ranges::all_of(devices, runs_on_host) && (describes_device || devices.empty())) {
    devices.insert(devices.begin(), {.id = "device", .type = DeviceType::gpu, .has_fp64 = true});
  }
  if (std::ranges::count(devices, DeviceType::native, &Device::type) == 0) {
    devices.push_back(
        {.id = native_id, .name = "the host", .type = DeviceType::native, .has_fp64 = true});
  }
  std::stable_partition(devices.begin(), devices.end(),
                        [](const Device& device) { return device.type != DeviceType::native; });
  for (Device& device : devices) {
    if (device.type == DeviceType::cpu) continue;
    apply_figures(arguments, device.type == DeviceType::native ? "host" : "device", precision,
                  device.roofs);
  }
  return devices;
}

std::string describe(MissingRoof missing, const Device& device) {
  const bool is_host = device.type == DeviceType::native;
  const std::string side = is_host ? "host" : "device";
  const std::string owner = is_host || device.id == side ? "the " + side : device.id;
  if (missing == MissingRoof::link)
    return "the link's rate to " + owner + " is not known; give --link";
  if (missing == MissingRoof::memory) {
    return fmt::format("the memory bandwidth of {} is not known; give --{}-memory", owner, side);
  }
  return fmt::format("the arithmetic rate of {} is not known; give --{}-flops", owner, side);
}

/// A rate that is not known, though the job's mix of work makes it likely to be the limit.
std::optional<MissingRoof> likely_limit(const Device& device, const Demand& demand) {
  // Processors balance memory and arithmetic at between 1 and 100 operations a byte.
  if (demand.flops > demand.bytes && !flop_roof(device.roofs, demand.precision))
    return MissingRoof::compute;
  if (demand.flops < 100 * demand.bytes && !bandwidth_roof(device.roofs, 0))
    return MissingRoof::memory;
  return std::nullopt;
}

int predict_time(const Arguments& arguments) {
  if (arguments.operands.size() > 1)
    throw InputError("predict takes one workload or job file at a time");
  std::optional<Job> job;
  if (!arguments.operands.empty()) job = load_job(arguments.operands.front());
  const Demand demand = demand_from(arguments, job);
  const Destinations destinations = checked_destinations(
      arguments, inputs_of(arguments, job ? std::vector{*job} : std::vector<Job>()));
  Result result{.tool = describe_tool(arguments)};
  if (const auto path = arguments.value("from")) {
    Result recorded = load_result(*path);
    result.machine = recorded.machine;
    result.devices = std::move(recorded.devices);
  }
  result.devices = hardware_from(arguments, result.devices, demand.precision);

  std::vector<std::string> problems;
  for (const Device& device : result.devices) {
    if (demand.precision == Precision::f64 && !device.has_fp64 &&
        device.type != DeviceType::native) {
      problems.push_back(device.id + " has no double precision" +
                         (is_rusticl(device) ? " (try RUSTICL_FEATURES=fp64)" : ""));
    } else if (const auto missing = missing_roof(device, demand)) {
      problems.push_back(describe(*missing, device) + ", or --from with a result that has roofs");
    } else {
      result.predictions.push_back(predict(device, demand));
      if (job) result.predictions.back().guesses = job->guesses;
      if (const auto limit = likely_limit(device, demand)) {
        result.warnings.push_back("The comparison may be far off: " + describe(*limit, device) +
                                  ".");
      }
    }
  }
  const bool has_host =
      !result.predictions.empty() && result.predictions.back().device == native_id;
  if (!problems.empty() && (!has_host || result.predictions.size() < 2))
    throw InputError(join(problems, "\n"));
  for (const std::string& problem : problems)
    result.warnings.push_back("Left out: " + problem + ".");
  deliver(destinations, {{"prediction", std::move(result)}}, terminal_style(arguments));
  return 0;
}

}  // namespace

Command predict_command() {
  std::vector<Option> options{
      {"size", "N", "the n of the workload or job file (default: its own)"},
      {"precision", "TYPE", "f32 or f64"},
      {"to-device", "BYTES", "copied to the device in each round trip, such as 64MiB"},
      {"readback", "BYTES", "copied back"},
      {"bytes", "BYTES", "read and written by the kernel"},
      {"flops", "COUNT", "floating-point operations of the kernel, such as 2e9"},
      {"from", "RESULT.json", "takes the hardware from the roofs of a recorded run"},
      {"link", "RATE", "bandwidth between host and device, such as 25GB/s"},
      {"device-memory", "RATE", "the device's memory bandwidth"},
      {"device-flops", "RATE", "the device's arithmetic rate, such as 20TFLOP/s"},
      {"latency", "TIME", "the fixed cost of a launch, and of each copy, such as 10us"},
      {"host-memory", "RATE", "the host's memory bandwidth"},
      {"host-flops", "RATE", "the host's arithmetic rate"}};
  std::ranges::copy(format_options({"json"}), std::back_inserter(options));
  return {"predict",
          "[WORKLOAD or JOB.toml]",
          "Estimates a job's time from roofs, with no GPU at hand.",
          options,
          {"clcompare predict matmul --size 4096 --from recorded.json",
           "clcompare predict dot --size 64Mi --link 25GB/s --device-memory 900GB/s --host-memory "
           "60GB/s",
           "clcompare predict --to-device 1GB --flops 2e12 --bytes 1GB --from recorded.json"},
          predict_time};
}

}  // namespace clcompare
