#include "clcompare/analysis/predict.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analysis/cautious_time.hpp"
#include "clcompare/analysis/comparison.hpp"
#include "clcompare/analysis/kernel_cost.hpp"
#include "clcompare/analysis/roofline.hpp"
#include "clcompare/core/units.hpp"

namespace clcompare {
namespace {

/// Six digits, so that a reader can redo the sums.
std::string exact_seconds(double seconds) { return fmt::format("{:.6g} s", seconds); }

/// A rate that was given as 2GiB/s reads back that way.
std::string format_rate(double bytes_per_s) {
  const double in_mebibytes = bytes_per_s / mebi;
  const bool is_binary = in_mebibytes == std::floor(in_mebibytes);
  return is_binary ? format_bytes(bytes_per_s) + "/s" : format_bandwidth(bytes_per_s);
}

void show(Prediction& prediction, const char* part, const std::string& sum, double seconds) {
  prediction.arithmetic.push_back(fmt::format("{:<10} {} = {}", part, sum, exact_seconds(seconds)));
}

std::optional<double> memory_roof(const Device& device, const Demand& demand) {
  return bandwidth_roof(device.roofs,
                        static_cast<std::int64_t>(std::min(demand.working_set_bytes, 1e18)));
}

struct Copy {
  const char* name;
  double bytes;
  std::int64_t count;
  std::optional<double> bytes_per_s;
  std::optional<double> latency_s;
};

double copy_s(const Copy& copy, Prediction& prediction) {
  if (copy.bytes <= 0) return 0;
  double seconds = copy.bytes / copy.bytes_per_s.value();
  std::string sum = format_bytes(copy.bytes) + " / " + format_rate(*copy.bytes_per_s);
  if (copy.latency_s > 0.0) {
    seconds += copy.count * *copy.latency_s;
    sum += fmt::format(" + {} x {}", copy.count, format_seconds(*copy.latency_s));
  }
  show(prediction, copy.name, sum, seconds);
  return seconds;
}

struct CostlyKind {
  double Counts::*count;
  RoofField roof;
  const char* name;
};

constexpr auto costly_kinds = std::to_array<CostlyKind>({
    {&Counts::divisions, &Roofs::divide_ops_per_s, "divisions"},
    {&Counts::exponentials, &Roofs::exp_ops_per_s, "exp"},
    {&Counts::sines, &Roofs::sin_ops_per_s, "sin"},
    {&Counts::powers, &Roofs::pow_ops_per_s, "pow"},
});

/// The simulator counts for whole warps. This gives the count for single work-items.
double by_work_items(const Demand& demand, double Counts::*count) {
  double sum = 0;
  for (const Inspection& kernel : demand.kernels) {
    for (const InspectedLine& line : kernel.lines) {
      const Counts& counts = line.counts;
      if (counts.instructions > 0) sum += counts.*count * counts.busy_lanes / counts.instructions;
    }
  }
  return sum;
}

/// One limit on the kernels' time, and how it was worked out.
struct Term {
  double seconds = 0;
  std::string sum;
  bool has_assumed_rate = false;
};

/// Plain operations and costly functions, which take turns in the same units.
Term arithmetic_term(const Device& device, const Demand& demand, double flops_per_s) {
  Term term{demand.flops / flops_per_s,
            fmt::format("{:.4g} FLOP / {}", demand.flops, format_flop_rate(flops_per_s))};
  // At best a CPU has vector versions of the functions, and does as well for its peak as a GPU.
  Device as_gpu = device;
  as_gpu.type = DeviceType::gpu;
  as_gpu.roofs.f32_flops_per_s = device.roofs.f32_flops_per_s.value_or(flops_per_s);
  const Roofs rates = with_usual_roofs(as_gpu);
  for (const auto& [count, roof, name] : costly_kinds) {
    const double calls = by_work_items(demand, count);
    if (calls <= 0) continue;
    const bool is_assumed = !(device.roofs.*roof);
    term.seconds += calls / (rates.*roof).value();
    term.sum += fmt::format(" + {:.4g} {} / {}{}", calls, name,
                            format_op_rate((rates.*roof).value()), is_assumed ? "*" : "");
    term.has_assumed_rate |= is_assumed;
  }
  return term;
}

double kernel_s(const Device& device, const Demand& demand, Prediction& prediction) {
  std::vector<Term> terms;
  std::string left_out;
  if (const auto rate = memory_roof(device, demand); demand.bytes > 0 && rate) {
    terms.push_back(
        {demand.bytes / *rate, format_bytes(demand.bytes) + " / " + format_rate(*rate)});
  } else if (demand.bytes > 0) {
    left_out = "memory traffic";
  }
  if (const auto rate = flop_roof(device.roofs, demand.precision); demand.flops > 0 && rate) {
    terms.push_back(arithmetic_term(device, demand, *rate));
  } else if (demand.flops > 0) {
    left_out = "arithmetic";
  }
  // Plain CPU code need not repeat doubles that have only crept into a kernel.
  const double doubles =
      device.type == DeviceType::native ? 0 : by_work_items(demand, &Counts::double_instructions);
  if (const auto rate = device.roofs.f64_flops_per_s; doubles > 0 && rate) {
    // The roof counts two operations for each instruction.
    terms.push_back({2 * doubles / *rate, fmt::format("2 x {:.4g} instructions on doubles / {}",
                                                      doubles, format_flop_rate(*rate))});
  }
  std::vector<std::string> sums(terms.size());
  std::ranges::transform(terms, sums.begin(), &Term::sum);
  double seconds = std::ranges::max(terms, {}, &Term::seconds).seconds;
  std::string sum = sums.size() > 1 ? "max(" + join(sums) + ")" : join(sums);
  if (device.type != DeviceType::native && device.roofs.launch_s > 0.0) {
    seconds += demand.waits * *device.roofs.launch_s;
    sum += demand.waits > 1 ? fmt::format(" + {} x ", demand.waits) : " + ";
    sum += format_seconds(*device.roofs.launch_s) + " to launch";
  }
  show(prediction, "kernel", sum, seconds);
  const auto add_note = [&](const std::string& note) {
    prediction.arithmetic.push_back(fmt::format("{:<10} ({})", "", note));
  };
  if (!left_out.empty())
    add_note("its " + left_out + " is taken as free, since no rate for it is known");
  if (std::ranges::any_of(terms, &Term::has_assumed_rate))
    add_note("* is not measured, and is taken to be a usual share of the arithmetic rate");
  return seconds;
}

/// A rate that is not known, though it may well be the limit.
std::optional<MissingRoof> unknown_limit(const Device& device, const Demand& demand) {
  // Processors balance memory and arithmetic at between 1 and 100 operations a byte.
  const bool is_counted = !demand.kernels.empty();
  if ((is_counted && !device.roofs.f32_flops_per_s) ||
      (demand.flops > demand.bytes && !flop_roof(device.roofs, demand.precision)))
    return MissingRoof::compute;
  if (demand.flops < 100 * demand.bytes && !bandwidth_roof(device.roofs, 0))
    return MissingRoof::memory;
  return std::nullopt;
}

void add_cautious_time(const Device& device, const Demand& demand, Prediction& prediction) {
  if (demand.has_unknown_work || unknown_limit(device, demand)) return;
  const double high_s = std::max(prediction.kernel_s, cautious_kernel_s(device, demand));
  const double copies_s = cautious_copies_s(prediction.to_device_s + prediction.readback_s);
  prediction.kernel_high_s = high_s;
  prediction.high_s = high_s + copies_s;
  show(prediction, "cautious",
       copies_s > 0 ? fmt::format("{:.6g} for the kernel + {:.6g} for the copies", high_s, copies_s)
                    : "the time of ordinary code",
       high_s + copies_s);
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

bool has_any(const GivenRates& given) {
  return given.memory_bytes_per_s || given.flops_per_s || given.link_bytes_per_s || given.latency_s;
}

void replace_roofs(const GivenRates& given, Precision precision, Roofs& roofs) {
  if (given.memory_bytes_per_s) {
    roofs.memory_bytes_per_s = given.memory_bytes_per_s;
    roofs.working_sets.clear();
  }
  if (given.flops_per_s) {
    // The recorded rates of doubles and of functions belong to another processor.
    roofs.f64_flops_per_s.reset();
    for (const CostlyKind& kind : costly_kinds) (roofs.*kind.roof).reset();
    roofs.f32_flops_per_s = given.flops_per_s;
    if (precision == Precision::f64) roofs.f64_flops_per_s = given.flops_per_s;
  }
  if (given.link_bytes_per_s) {
    roofs.to_device_bytes_per_s = roofs.readback_bytes_per_s = given.link_bytes_per_s;
    roofs.transfers.clear();
  }
  if (given.latency_s)
    roofs.launch_s = roofs.to_device_latency_s = roofs.readback_latency_s = given.latency_s;
}

}  // namespace

std::vector<Device> hardware_with(std::vector<Device> recorded, const GivenRates& device,
                                  const GivenRates& host, Precision precision) {
  std::vector<Device> all = std::move(recorded);
  if (std::ranges::all_of(all, runs_on_host) && (has_any(device) || all.empty()))
    all.insert(all.begin(), {.id = "device", .type = DeviceType::gpu, .has_fp64 = true});
  if (std::ranges::count(all, DeviceType::native, &Device::type) == 0)
    all.push_back({.id = native_id, .type = DeviceType::native, .has_fp64 = true});
  std::stable_partition(all.begin(), all.end(),
                        [](const Device& one) { return one.type != DeviceType::native; });
  for (Device& one : all) {
    if (one.type == DeviceType::cpu) continue;
    const bool is_host = one.type == DeviceType::native;
    const GivenRates& given = is_host ? host : device;
    replace_roofs(given, precision, one.roofs);
    if (!has_any(given)) continue;
    if (is_host) {
      one.name = "the host";
      one.compute_units = 0;
    } else if (!one.name.empty()) {
      one.name += ", with your figures";
    }
  }
  return all;
}

std::optional<MissingRoof> missing_roof(const Device& device, const Demand& demand) {
  const bool bounds_memory = demand.bytes > 0 && memory_roof(device, demand);
  const bool bounds_compute = demand.flops > 0 && flop_roof(device.roofs, demand.precision);
  if (!bounds_memory && !bounds_compute) {
    return demand.bytes > 0 ? MissingRoof::memory : MissingRoof::compute;
  }
  const bool lacks_link = (demand.to_device_bytes > 0 && !device.roofs.to_device_bytes_per_s) ||
                          (demand.readback_bytes > 0 && !device.roofs.readback_bytes_per_s);
  if (lacks_link && device.type != DeviceType::native) return MissingRoof::link;
  return std::nullopt;
}

Prediction predict(const Device& device, const Demand& demand) {
  Prediction prediction{.device = device.id,
                        .workload = demand.workload,
                        .size = demand.size,
                        .guesses = demand.guesses};
  if (device.type == DeviceType::native) {
    prediction.total_s = prediction.kernel_s = kernel_s(device, demand, prediction);
    add_cautious_time(device, demand, prediction);
    return prediction;
  }
  const Roofs& roofs = device.roofs;
  prediction.to_device_s = copy_s({"to device", demand.to_device_bytes, demand.to_device_copies,
                                   roofs.to_device_bytes_per_s, roofs.to_device_latency_s},
                                  prediction);
  prediction.kernel_s = kernel_s(device, demand, prediction);
  prediction.readback_s = copy_s({"readback", demand.readback_bytes, demand.readback_copies,
                                  roofs.readback_bytes_per_s, roofs.readback_latency_s},
                                 prediction);
  prediction.total_s = prediction.to_device_s + prediction.kernel_s + prediction.readback_s;
  show(prediction, "total",
       fmt::format("{:.6g} + {:.6g} + {:.6g}", prediction.to_device_s, prediction.kernel_s,
                   prediction.readback_s),
       prediction.total_s);
  add_cautious_time(device, demand, prediction);
  return prediction;
}

void add_predictions(const Demand& demand, Result& result) {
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
      if (const auto limit = unknown_limit(device, demand))
        result.warnings.push_back("The times may be far too low: " + describe(*limit, device) +
                                  ".");
    }
  }
  const bool has_host =
      !result.predictions.empty() && result.predictions.back().device == native_id;
  if (!problems.empty() && (!has_host || result.predictions.size() < 2))
    throw InputError(join(problems, "\n"));
  for (const std::string& problem : problems)
    result.warnings.push_back("Left out: " + problem + ".");
}

PredictedWinner predicted_winner(const Prediction& device, const Prediction& host,
                                 Scenario scenario) {
  const bool is_resident = scenario == Scenario::resident;
  const double least_s = is_resident ? device.kernel_s : device.total_s;
  const auto high_s = is_resident ? device.kernel_high_s : device.high_s;
  if (high_s && *high_s < host.total_s) return PredictedWinner::device;
  if (host.high_s && *host.high_s < least_s) return PredictedWinner::host;
  return PredictedWinner::unsettled;
}

}  // namespace clcompare
